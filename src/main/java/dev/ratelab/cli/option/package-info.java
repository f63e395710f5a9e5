/**
 * Options that several commands share, as picocli mixins.
 */
package dev.ratelab.cli.option;
