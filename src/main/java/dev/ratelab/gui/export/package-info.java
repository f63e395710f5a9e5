/** The dialogs that export a policy and import a config, and the menu actions that save other files. */
package dev.ratelab.gui.export;
