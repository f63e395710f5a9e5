/**
 * The theme, the text size and the font, and the preferences that remember them between launches.
 */
package dev.ratelab.gui.appearance;
