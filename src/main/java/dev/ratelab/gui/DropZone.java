package dev.ratelab.gui;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.input.TransferMode;
import javafx.scene.layout.StackPane;

/** Takes files that are dropped anywhere on the window, and says what it will do with them while they hover. */
final class DropZone extends StackPane {
    DropZone(Node window, Consumer<List<Path>> opener) {
        getChildren().add(Ui.label("Drop a log, a config, a scenario or a lesson to open it", "toast", "card-title"));
        getStyleClass().add("drop-zone");
        setMouseTransparent(true);
        setVisible(false);
        window.setOnDragOver(event -> {
            if (event.getDragboard().hasFiles()) {
                event.acceptTransferModes(TransferMode.COPY);
                setVisible(true);
            }
        });
        window.setOnDragExited(event -> setVisible(false));
        window.setOnDragDropped(event -> {
            List<Path> dropped =
                    event.getDragboard().getFiles().stream().map(File::toPath).toList();
            event.setDropCompleted(true);
            setVisible(false);
            // Later, so that a prompt does not hold up the program that the files came from.
            Platform.runLater(() -> opener.accept(dropped));
        });
    }
}
