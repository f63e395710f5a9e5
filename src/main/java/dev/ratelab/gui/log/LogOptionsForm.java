package dev.ratelab.gui.log;

import dev.ratelab.gui.FieldProblem;
import dev.ratelab.gui.Ui;
import dev.ratelab.log.LogFacts;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.LogKey;
import dev.ratelab.traffic.replay.LogOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.VBox;

/** The fields of the preview. Each takes effect on Enter or when it is left, and shows beside itself what is wrong. */
final class LogOptionsForm extends VBox {
    private final LogPreview preview;
    private final List<Row> rows = new ArrayList<>();

    private final class Row extends VBox {
        private final FieldProblem problem = new FieldProblem();
        private final Supplier<String> text;
        private final Consumer<String> taker;

        Row(Param<?> param, Control control, Supplier<String> text, Consumer<String> taker) {
            this.text = text;
            this.taker = taker;
            Label label = Ui.label(param.label(), "field-name");
            label.setTooltip(Ui.tip(param.help().text()));
            control.setAccessibleText(param.label());
            control.setAccessibleHelp(param.help().text());
            control.focusedProperty().addListener((unused, before, focused) -> {
                if (!focused) {
                    commit();
                }
            });
            // Enter applies the field. It must not also press Replay, before the user has seen what changed.
            addEventFilter(KeyEvent.KEY_PRESSED, event -> {
                if (event.getCode() == KeyCode.ENTER && !(control instanceof ComboBox<?> box && box.isShowing())) {
                    commit();
                    event.consume();
                }
            });
            getChildren().addAll(Ui.row(label, Ui.growing(control)), problem);
            getStyleClass().addAll("param", "log-" + param.name());

            rows.add(this);
        }

        boolean commit() {
            return problem.attempt(() -> taker.accept(text.get()));
        }
    }

    LogOptionsForm(LogPreview preview) {
        this.preview = preview;
        Row trustedProxies = option(LogOptions.TRUSTED_PROXIES, "private addresses");
        preview.factsProperty()
                .subscribe(facts -> Ui.reveal(
                        trustedProxies, LogKey.of(preview.log().settings()).kind() == LogKey.Kind.FORWARDED));
        Row wholeSeconds = option(LogOptions.WHOLE_SECONDS, "");
        preview.factsProperty()
                .subscribe(facts -> Ui.reveal(
                        wholeSeconds, facts.map(LogFacts::wholeSeconds).orElse(false)));
        getChildren()
                .addAll(
                        Ui.heading("Who is a client"),
                        key(),
                        trustedProxies,
                        Ui.heading("Which requests"),
                        option(LogOptions.PATHS, "all; or /api/*, !*.css"),
                        option(LogOptions.STATUSES, "all; or 2xx, 404, !429"),
                        option(LogOptions.SINCE, "the start; or 2h"),
                        option(LogOptions.BEFORE, "the end; or a date and time"),
                        Ui.heading("How they come"),
                        option(LogOptions.SCALE, "1"),
                        wholeSeconds,
                        attack(),
                        reading());
        getStyleClass().addAll("panel", "form");
    }

    /** Applies whatever has been typed, and says whether all of it is valid. */
    boolean commit() {
        return rows.stream()
                        .filter(row -> row.getParent().isVisible() && !row.commit())
                        .count()
                == 0;
    }

    private Row key() {
        ComboBox<String> box = new ComboBox<>();
        box.setEditable(true);
        box.setValue(preview.log().settings().text(LogOptions.KEY));
        Row row = new Row(LogOptions.KEY, box, box.getEditor()::getText, text -> preview.set(LogOptions.KEY, text));
        box.getEditor().setText(box.getValue());
        box.setOnHidden(event -> row.commit());
        preview.factsProperty()
                .subscribe(facts -> facts.ifPresent(found -> {
                    box.setPromptText(found.key().isEmpty() ? "one client" : found.key());
                    if (!box.getItems().containsAll(found.keys())) {
                        String typed = box.getEditor().getText();
                        box.getItems().setAll(found.keys());
                        box.getEditor().setText(typed);
                    }
                }));
        return row;
    }

    private Row option(Param<?> param, String example) {
        String text = preview.log().settings().text(param);
        if (param.kind() instanceof Kind.Choice<?> choice) {
            ComboBox<String> box = new ComboBox<>(FXCollections.observableArrayList(choice.names()));
            box.setValue(text);
            Row row = new Row(param, box, box::getValue, value -> preview.set(param, value));
            box.valueProperty().addListener((unused, before, now) -> row.commit());
            return row;
        }
        return typed(param, text, example, value -> preview.set(param, value));
    }

    private Row typed(Param<?> param, String text, String example, Consumer<String> taker) {
        TextField field = new TextField(text);
        field.setPromptText(example);
        return new Row(param, field, field::getText, taker);
    }

    private Node attack() {
        CheckBox on = new CheckBox("Add an attack on top");
        on.selectedProperty().bindBidirectional(preview.attacksProperty());
        VBox fields = Ui.styled(new VBox(), "form");
        List<Param<?>> params = List.of(
                dev.ratelab.traffic.pattern.TrafficPattern.RATE,
                Source.CLIENTS,
                Source.FROM,
                Source.UNTIL,
                Source.ENDPOINTS);
        for (Param<?> param : params) {
            fields.getChildren()
                    .add(typed(
                            param,
                            preview.attack(param.name()),
                            param.usualText().orElse("the log's end"),
                            text -> preview.setAttack(param.name(), text)));
        }
        on.selectedProperty().subscribe(shown -> Ui.reveal(fields, shown));
        return Ui.styled(new VBox(Ui.styled(new VBox(on), "param"), fields), "form");
    }

    /** Most logs need none of these, so they stay folded until one is set or the log cannot be read. */
    private Node reading() {
        VBox fields = Ui.styled(
                new VBox(
                        Ui.heading("How the log is read"),
                        option(LogOptions.LOG_FORMAT, "as the content tells"),
                        option(LogOptions.COLUMNS, "such as time=created"),
                        option(LogOptions.ENCODING, "UTF-8"),
                        option(LogOptions.ZONE, "UTC"),
                        option(LogOptions.DATE_ORDER, ""),
                        option(LogOptions.DECIMAL_MARK, "")),
                "form");
        Button unfold = Ui.button("Format, columns and time zone…", () -> Ui.reveal(fields, true), "link");
        fields.visibleProperty().subscribe(shown -> Ui.reveal(unfold, !shown));
        Ui.reveal(
                fields,
                LogOptions.READING.stream()
                        .anyMatch(param -> !param.equals(LogOptions.KEY)
                                && !param.equals(LogOptions.TRUSTED_PROXIES)
                                && preview.log().settings().has(param)));
        preview.problemProperty().subscribe(problem -> problem.ifPresent(unused -> Ui.reveal(fields, true)));
        return new VBox(unfold, fields);
    }
}
