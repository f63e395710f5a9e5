package dev.ratelab.gui;

import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.export.ExportActions;
import dev.ratelab.gui.export.ExportView;
import dev.ratelab.gui.export.ImportView;
import dev.ratelab.gui.files.FileActions;
import dev.ratelab.gui.lanes.SimulateView;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.product.Exports;
import dev.ratelab.scenario.Presets;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.fxml.FXML;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuBar;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.input.KeyCombination;

/** Connects the menu items to their actions. The FXML has their texts and shortcuts, and names each "menu-" and a word. */
final class MenuBarView extends MenuBar {
    private final Session session;
    private final MainViewModel model;
    private final FileActions files;

    @FXML
    private Menu fileMenu, recentMenu, presetsMenu, exportMenu, viewMenu;

    MenuBarView(Session session, MainViewModel model, FileActions files, SimulateView simulate) {
        this.session = session;
        this.model = model;
        this.files = files;
        Ui.loadInto(this);
        connectFileMenu();
        connectExportMenu(simulate);
        on("undo", session.document::undo).disableProperty().bind(session.document.cannotUndo);
        on("redo", session.document::redo).disableProperty().bind(session.document.cannotRedo);
        connectViewMenu(simulate);
        connectPlayMenu(simulate);
        on("how-to", () -> session.prompts.show(new HelpDialog()));
    }

    MenuItem on(String name, Runnable action) {
        MenuItem item = item(name);
        item.setOnAction(event -> action.run());
        return item;
    }

    private MenuItem item(String name) {
        return Stream.concat(getMenus().stream(), Stream.of(exportMenu))
                .flatMap(menu -> menu.getItems().stream())
                .filter(item -> ("menu-" + name).equals(item.getId()))
                .findFirst()
                .orElseThrow();
    }

    private void connectFileMenu() {
        on("open", files::open);
        on("import", () -> ImportView.show(session, Optional.empty()));
        on("save", files::save);
        on("save-as", files::saveAs);
        fileMenu.setOnShowing(event -> fillFileMenu());
    }

    /** These items are slow to make and have no shortcuts, so they wait until the menu opens. */
    private void fillFileMenu() {
        recentMenu.getItems().clear();
        for (Path file : files.recent()) {
            recentMenu.getItems().add(Ui.item(Message.verbatim(file.toString()), () -> files.open(List.of(file))));
        }
        recentMenu.setDisable(recentMenu.getItems().isEmpty());
        if (presetsMenu.getItems().isEmpty()) {
            presetsMenu.getItems().setAll(presets());
            List<MenuItem> loadTests =
                    Exports.LOAD_TESTS.stream().map(this::loadTestItem).toList();
            exportMenu.getItems().addAll(exportMenu.getItems().indexOf(item("export-schema")), loadTests);
        }
    }

    private MenuItem loadTestItem(LoadTestTarget tool) {
        Runnable save = () -> ExportActions.saveLoadTest(
                session, tool, session.scenario().policy(Optional.empty()), LoadTestTarget.DEFAULT_URL);
        return Ui.item("menu-export-" + tool.id(), Message.of("gui.menus.exportLoadTest", tool.id()), save);
    }

    List<Menu> presets() {
        List<Menu> groups = new ArrayList<>();
        Presets.index()
                .forEach((heading, ids) -> groups.add(new Menu(
                        heading, null, ids.stream().map(this::presetItem).toArray(MenuItem[]::new))));
        return groups;
    }

    private MenuItem presetItem(String id) {
        return Ui.item(Message.verbatim(Presets.load(id).name()), () -> files.openPreset(id));
    }

    private void connectExportMenu(SimulateView simulate) {
        on("export-policy", () -> ExportView.show(session, session.document.lastEditedPolicy()));
        on("export-report", () -> ExportActions.saveReport(session));
        on("copy-chart", simulate::copyChart);
        on("export-png", () -> simulate.saveChart(".png"));
        on("export-svg", () -> simulate.saveChart(".svg"));
        on("export-decisions", () -> ExportActions.saveDecisions(session));
        on("export-schema", () -> ExportActions.saveSchema(session));
    }

    /** The Export button offers the same items, but an item can stand in only one menu. */
    List<MenuItem> copyOfExports() {
        fillFileMenu();
        return exportMenu.getItems().stream()
                .map(item -> item instanceof SeparatorMenuItem
                        ? new SeparatorMenuItem()
                        : Ui.item(Message.verbatim(item.getText()), item::fire))
                .toList();
    }

    private void connectViewMenu(SimulateView simulate) {
        for (ViewTab tab : ViewTab.values()) {
            MenuItem item = Ui.item(tab.title(), () -> model.show(tab));
            item.setAccelerator(KeyCombination.valueOf("Shortcut+" + (tab.ordinal() + 1)));
            viewMenu.getItems().add(tab.ordinal(), item);
        }
        on("zoom-in", () -> simulate.timeline.zoomAtPlayhead(0.5));
        on("zoom-out", () -> simulate.timeline.zoomAtPlayhead(2));
        on("whole-run", simulate.timeline::showAll);
        check("inspector", simulate.inspector.open);
        check("fold-cards", session.appearance.cardsFolded);
        check("dark", session.appearance.dark);
        check("large-text", session.appearance.large);
        check("show-keys", session.runner.showsKeys);
    }

    private void check(String name, BooleanProperty property) {
        ((CheckMenuItem) item(name)).selectedProperty().bindBidirectional(property);
    }

    private void connectPlayMenu(SimulateView simulate) {
        inLanes("play-or-pause", session.playback::toggle);
        inLanes("rewind", () -> session.playback.seek(0));
        inLanes("step-back", () -> simulate.inspector.step(-1));
        inLanes("step-forward", () -> simulate.inspector.step(1));
        inLanes("next-rejection", simulate.inspector::nextRejection);
        inLanes("next-disagreement", simulate.inspector::nextDisagreement);
        inLanes("go-to", simulate::askWhereToGo);
        inLanes("send-request", () -> simulate.send(false));
        inLanes("send-burst", () -> simulate.send(true));
    }

    private void inLanes(String name, Runnable action) {
        on(name, () -> model.inLanes(action));
    }
}
