/**
 * Declared fields. Each parameter of a rule, a source or a limiter is declared once, with its name, kind, default
 * and help. Reading and saving files, the forms of the window, the JSON Schema and the reference page all follow
 * from those declarations.
 */
package dev.ratelab.model.field;
