package dev.ratelab.gui;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.Dialog;

/** The questions that the system's own dialogs ask. Tests answer them without any. */
public interface Prompts {
    /** What to do with unsaved work. */
    enum Unsaved {
        SAVE,
        DISCARD,
        CANCEL
    }

    /** Files to open; none if the user cancels. */
    List<Path> openFiles(String title);

    Optional<Path> saveFile(String title, String suggestedName, List<String> extensions);

    /** Asks whether to save something, which is named as the rest of a sentence that begins with "Save". */
    Unsaved askAboutUnsaved(String what);

    /** Asks whether to save, though the file will then lack these comments. */
    boolean confirmLosing(List<String> comments);

    /** Shows a dialog of ours over the window, in its look. */
    void show(Dialog<?> dialog);
}
