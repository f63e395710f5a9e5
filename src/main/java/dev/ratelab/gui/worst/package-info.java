/** The Worst case view. It has a panel for each policy, and can load a witness as the scenario's traffic. */
package dev.ratelab.gui.worst;
