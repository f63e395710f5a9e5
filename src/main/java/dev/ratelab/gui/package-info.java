/**
 * The window. A view is three files: XView.fxml holds the layout, XView connects its controls, and XViewModel holds
 * the state and the logic, so that it can be tested without a window. This package has the frame around the views:
 * the menus, the tabs and the status line. Each view has a package of its own.
 */
package dev.ratelab.gui;
