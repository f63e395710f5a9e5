package dev.ratelab.gui.appearance;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.prefs.Preferences;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;

/** What is remembered between launches. */
public record UserPreferences(Function<String, Optional<String>> reader, BiConsumer<String, String> writer) {
    public static UserPreferences ofUser() {
        Preferences node = Preferences.userRoot().node("dev/ratelab");
        return new UserPreferences(key -> Optional.ofNullable(node.get(key, null)), node::put);
    }

    /** For screenshots and tests, which must neither see nor change the user's own. */
    public static UserPreferences inMemory() {
        Map<String, String> values = new HashMap<>();
        return new UserPreferences(key -> Optional.ofNullable(values.get(key)), values::put);
    }

    public Optional<String> get(String key) {
        return reader.apply(key);
    }

    public void put(String key, String value) {
        writer.accept(key, value);
    }

    /** A switch that is saved whenever it changes. */
    public BooleanProperty flag(String key) {
        BooleanProperty flag =
                new SimpleBooleanProperty(get(key).map(Boolean::parseBoolean).orElse(false));
        flag.addListener((unused, before, now) -> put(key, now.toString()));
        return flag;
    }
}
