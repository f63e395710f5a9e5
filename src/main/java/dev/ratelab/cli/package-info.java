/**
 * The command line. {@link dev.ratelab.cli.Cli} picks a command; each command reads its options, asks the lower
 * packages a question and prints the answer. The text of --help is in help.properties.
 */
package dev.ratelab.cli;
