/**
 * The cards that edit a scenario. Their forms are made from the fields that each part of a scenario declares, so a
 * new algorithm or pattern needs no code here. Each kind of field has its own editor.
 */
package dev.ratelab.gui.cards;
