/**
 * The Compare view. It measures the policies side by side, and lists the clients that are treated differently when
 * one policy replaces another.
 */
package dev.ratelab.gui.compare;
