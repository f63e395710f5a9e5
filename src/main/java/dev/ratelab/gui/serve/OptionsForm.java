package dev.ratelab.gui.serve;

import dev.ratelab.gui.Ui;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.serve.RedisAddress;
import dev.ratelab.serve.ServeOptions;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.collections.FXCollections;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ChoiceBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Priority;

/** A field for each of the server's options. They are read when it starts, and are saved nowhere. */
final class OptionsForm extends GridPane {
    private static final int ROWS = 4;
    private static final int COLUMN_GAP_PIXELS = 16;

    private final Map<Param<?>, TextField> fields = new LinkedHashMap<>();
    private final PasswordField password = new PasswordField();
    private final ChoiceBox<String> failure = new ChoiceBox<>(FXCollections.observableArrayList("closed", "open"));

    private final CheckBox showsKeys = new CheckBox("Show keys");

    OptionsForm() {
        getStyleClass().addAll("panel", "flow");
        for (Param<?> param : ServeOptions.ALL) {
            if (!param.equals(ServeOptions.REDIS_FAIL) && !param.equals(ServeOptions.SHOW_KEYS)) {
                TextField field = Ui.named(new TextField(), param.help().text());
                field.setId("serve-" + param.name());
                field.setPromptText(param.usualText().orElse("none"));
                fields.put(param, field);
            }
        }
        port().setText(port().getPromptText());
        Ui.rigid(port()).setPrefColumnCount(4);
        field(ServeOptions.REDIS).setPromptText("none: the state is in memory");
        field(ServeOptions.REDIS).textProperty().subscribe(() -> Platform.runLater(this::hidePassword));
        failure.setValue(ServeOptions.REDIS_FAIL.usualText().orElseThrow());
        place(0, "Address", field(ServeOptions.HOST));
        place(1, "Trusted proxies", field(ServeOptions.TRUST_PROXY));
        place(2, "Work per request", field(ServeOptions.WORK));
        place(
                3,
                "Most keys",
                Ui.row(
                        Ui.growing(field(ServeOptions.MAX_KEYS)),
                        Ui.rigid(Ui.named(
                                showsKeys, ServeOptions.SHOW_KEYS.help().text()))));
        place(4, "Redis URI", field(ServeOptions.REDIS));
        place(5, "Password", Ui.named(password, "The password for Redis"));
        place(
                6,
                "Timeout",
                Ui.row(
                        Ui.growing(field(ServeOptions.REDIS_TIMEOUT)),
                        Ui.rigid(Ui.label("then fail", "muted")),
                        Ui.rigid(
                                Ui.named(failure, ServeOptions.REDIS_FAIL.help().text()))));
        place(7, "Key prefix", field(ServeOptions.REDIS_PREFIX));
    }

    private TextField field(Param<?> param) {
        return Objects.requireNonNull(fields.get(param));
    }

    private void place(int index, String title, Node control) {
        Label label = Ui.rigid(Ui.label(title, "muted"));
        label.setLabelFor(control);
        GridPane.setHgrow(control, Priority.ALWAYS);
        GridPane.setMargin(label, new Insets(0, 0, 0, index < ROWS ? 0 : COLUMN_GAP_PIXELS));
        add(label, 2 * (index / ROWS), index % ROWS);
        add(control, 2 * (index / ROWS) + 1, index % ROWS);
    }

    /** Moves a password out of a pasted URI, where a screenshot or a projector would show it. */
    private void hidePassword() {
        TextField uri = field(ServeOptions.REDIS);
        String text = uri.getText().strip();
        int from = text.indexOf("://") + "://".length();
        int to = text.lastIndexOf('@');
        if (text.contains("://") && to > from && text.charAt(to - 1) != ':') {
            int secret = text.substring(0, to).indexOf(':', from) + 1;
            try {
                password.setText(RedisAddress.decoded(text.substring(Math.max(from, secret), to))
                        .orElse(""));
            } catch (InputException e) {
                // Left where it is, for Start to say what is wrong with it.
                return;
            }
            uri.setText(
                    secret > from + 1
                            ? text.substring(0, secret) + text.substring(to)
                            : text.substring(0, from) + text.substring(to + 1));
            uri.end();
        }
    }

    /** The port's field, which stands outside the form. */
    TextField port() {
        return field(ServeOptions.PORT);
    }

    void setOnEnter(Runnable action) {
        Stream.concat(fields.values().stream(), Stream.of(password))
                .forEach(field -> field.setOnAction(event -> action.run()));
    }

    void lock(boolean locked) {
        getChildren().forEach(child -> child.setDisable(locked));
        port().setDisable(locked);
    }

    Map<Param<?>, String> typed() {
        Map<Param<?>, String> typed = new LinkedHashMap<>();
        fields.forEach((param, field) -> typed.put(param, field.getText()));
        typed.put(ServeOptions.REDIS_FAIL, failure.getValue());
        typed.put(ServeOptions.SHOW_KEYS, Boolean.toString(showsKeys.isSelected()));
        if (!password.getText().isEmpty()) {
            String secret = URLEncoder.encode(password.getText(), StandardCharsets.UTF_8)
                    .replace("+", "%20");
            typed.put(
                    ServeOptions.REDIS,
                    field(ServeOptions.REDIS).getText().replaceFirst("://(?:([^:@]*):@)?", "://$1:" + secret + "@"));
        }
        return typed;
    }
}
