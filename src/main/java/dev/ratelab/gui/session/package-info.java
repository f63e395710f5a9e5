/**
 * The state that all views of one window share: the scenario being edited, its latest run, the playhead, and the
 * workers that keep slow work off the application thread. A view model is given the Session, and needs no window.
 */
package dev.ratelab.gui.session;
