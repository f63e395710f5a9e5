package dev.ratelab.gui;

import dev.ratelab.gui.export.ExportActions;
import dev.ratelab.gui.export.ExportView;
import dev.ratelab.gui.export.ImportView;
import dev.ratelab.gui.lanes.Inspector;
import dev.ratelab.gui.lanes.SimulateView;
import dev.ratelab.product.k6.K6Script;
import dev.ratelab.scenario.Presets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.input.KeyCombination;

/** The window's menus and their shortcuts. */
record Menus(
        Session session,
        FileActions files,
        SimulateView simulate,
        List<String> views,
        Runnable toCards,
        Runnable quit) {
    List<Menu> bar() {
        return List.of(
                file(),
                edit(),
                view(),
                play(),
                menu(
                        "_Help",
                        Stream.of(
                                Ui.item("How to…", "F1", () -> session.prompts().show(new HelpDialog())))));
    }

    private static Menu menu(String title, Stream<? extends MenuItem> items) {
        Menu menu = new Menu(title);
        items.forEach(menu.getItems()::add);
        return menu;
    }

    private Menu file() {
        Menu recent = new Menu("Open recent");
        Menu presets = new Menu("Open a preset");
        Menu menu = menu(
                "_File",
                Stream.of(
                        Ui.item("Open a scenario or a log…", "Shortcut+O", files::open),
                        recent,
                        presets,
                        Ui.item(
                                "Import a config…",
                                "Shortcut+Shift+O",
                                () -> ImportView.show(session, Optional.empty())),
                        Ui.item("Save", "Shortcut+S", files::save),
                        Ui.item("Save as…", "Shortcut+Shift+S", files::saveAs),
                        new SeparatorMenuItem(),
                        menu("Export", exports().stream()),
                        new SeparatorMenuItem(),
                        Ui.item("Quit", "Shortcut+Q", quit)));
        menu.setOnShowing(event -> {
            recent.getItems()
                    .setAll(files.recent().stream()
                            .map(file -> Ui.item(file.toString(), () -> files.open(List.of(file))))
                            .toList());
            if (presets.getItems().isEmpty()) {
                presets.getItems().setAll(presets());
            }
            recent.setDisable(recent.getItems().isEmpty());
        });
        return menu;
    }

    /** Fresh items, since they stand both under File and under the Export button. */
    List<MenuItem> exports() {
        return List.of(
                Ui.item(
                        "Policy…",
                        "Shortcut+E",
                        () -> ExportView.show(session, session.document().lastEditedPolicy())),
                Ui.item("Report as HTML…", () -> ExportActions.saveReport(session)),
                new SeparatorMenuItem(),
                Ui.item("Copy the chart", "Shortcut+Shift+C", simulate::copyChart),
                Ui.item("Chart as PNG…", () -> simulate.saveChart(".png")),
                Ui.item("Chart as SVG…", () -> simulate.saveChart(".svg")),
                new SeparatorMenuItem(),
                Ui.item("Decisions as CSV…", () -> ExportActions.saveDecisions(session)),
                Ui.item(
                        "Traffic as a k6 test…",
                        () -> ExportActions.saveLoadTest(
                                session, session.document().scenario().policy(Optional.empty()), K6Script.USUAL_URL)),
                Ui.item("JSON Schema…", () -> ExportActions.saveSchema(session)));
    }

    List<MenuItem> presets() {
        List<MenuItem> items = new ArrayList<>();
        Presets.index()
                .forEach((heading, ids) -> items.add(menu(
                        heading,
                        ids.stream().map(id -> Ui.item(Presets.load(id).name(), () -> files.openPreset(id))))));
        return items;
    }

    private Menu edit() {
        Document document = session.document();
        MenuItem undo = Ui.item("Undo", "Shortcut+Z", document::undo);
        MenuItem redo = Ui.item("Redo", "Shortcut+Shift+Z", document::redo);
        undo.disableProperty().bind(document.cannotUndo());
        redo.disableProperty().bind(document.cannotRedo());
        return menu("_Edit", Stream.of(undo, redo, new SeparatorMenuItem(), Ui.item("Go to the cards", "F6", toCards)));
    }

    private Menu view() {
        Stream<MenuItem> tabs = IntStream.range(0, views.size())
                .mapToObj(i -> Ui.item(
                        views.get(i),
                        "Shortcut+" + (i + 1),
                        () -> session.viewProperty()
                                .set(session.concealedProperty().get() ? View.SIMULATE : views.get(i))));
        return menu(
                "_View",
                Stream.concat(
                        tabs,
                        Stream.of(
                                new SeparatorMenuItem(),
                                Ui.item(
                                        "Zoom in",
                                        "Shortcut+Equals",
                                        () -> simulate.timeline().zoomAtPlayhead(0.5)),
                                Ui.item(
                                        "Zoom out",
                                        "Shortcut+Minus",
                                        () -> simulate.timeline().zoomAtPlayhead(2)),
                                Ui.item("Whole run", "Shortcut+0", simulate.timeline()::showAll),
                                new SeparatorMenuItem(),
                                check(
                                        "Inspector",
                                        "Shortcut+I",
                                        simulate.inspector().openProperty()),
                                check(
                                        "Fold the cards away",
                                        "Shortcut+Back Slash",
                                        session.look().cardsFoldedProperty()),
                                check("Dark theme", "Shortcut+D", session.look().darkProperty()),
                                check("Large text", "Shortcut+L", session.look().largeProperty()),
                                check(
                                        "Show keys, not pseudonyms",
                                        "Shortcut+Shift+K",
                                        session.lab().showsKeysProperty()))));
    }

    private static MenuItem check(String text, String keys, BooleanProperty property) {
        CheckMenuItem item = new CheckMenuItem(text);
        item.setAccelerator(KeyCombination.keyCombination(keys));
        item.selectedProperty().bindBidirectional(property);
        return item;
    }

    private Menu play() {
        Inspector inspector = simulate.inspector();
        return menu(
                "_Play",
                Stream.of(
                        Ui.item("Play or pause (Space)", inLanes(session.playback()::toggle)),
                        Ui.item(
                                "Rewind",
                                "Shortcut+R",
                                inLanes(() -> session.playback().seek(0))),
                        Ui.item("Step back", "Shortcut+Comma", inLanes(() -> inspector.step(-1))),
                        Ui.item("Step forward", "Shortcut+Period", inLanes(() -> inspector.step(1))),
                        Ui.item("Next rejection", "Shortcut+J", inLanes(inspector::nextRejection)),
                        Ui.item("Next disagreement", "Shortcut+K", inLanes(inspector::nextDisagreement)),
                        Ui.item("Go to a time or a request…", "Shortcut+G", inLanes(simulate::askWhereToGo)),
                        new SeparatorMenuItem(),
                        Ui.item("Send a request", "Shortcut+Enter", inLanes(() -> simulate.send(false))),
                        Ui.item("Send a burst", "Shortcut+B", inLanes(() -> simulate.send(true)))));
    }

    /** Turns to the lanes first, so that the action does not happen out of sight. A prediction comes before any. */
    private Runnable inLanes(Runnable action) {
        return () -> {
            session.viewProperty().set(View.SIMULATE);
            if (!session.concealedProperty().get()) {
                action.run();
            }
        };
    }
}
