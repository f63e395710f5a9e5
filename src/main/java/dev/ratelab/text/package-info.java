/**
 * Text for people. Code passes a Message, which is a key with arguments. The sentences are in resource bundles, and
 * are filled in only where they are shown.
 */
package dev.ratelab.text;
