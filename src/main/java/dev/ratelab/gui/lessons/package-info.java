/**
 * The list of lessons, and the panel beside the lanes that leads a student through the open lesson.
 */
package dev.ratelab.gui.lessons;
