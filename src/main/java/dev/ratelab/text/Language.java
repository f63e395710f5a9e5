package dev.ratelab.text;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.PropertyResourceBundle;
import java.util.ResourceBundle;
import java.util.concurrent.ConcurrentHashMap;

/** Chooses the language of text for people, and finds a message's wording in it. */
public final class Language {
    /** The bundles without a language suffix are the English ones. */
    public static final Locale ENGLISH = Locale.ROOT;

    private static final Map<String, ResourceBundle> BUNDLES = new ConcurrentHashMap<>();

    private Language() {}

    /** The user's language. English is the only one that has bundles. */
    public static Locale current() {
        return ENGLISH;
    }

    static String pattern(String key, Locale language) {
        String suffix = language.equals(ENGLISH) ? "" : "_" + language.getLanguage();
        String file =
                "/dev/ratelab/" + key.substring(0, key.lastIndexOf('.')).replace('.', '/') + suffix + ".properties";
        return BUNDLES.computeIfAbsent(file, Language::read).getString(key);
    }

    /** {@code ResourceBundle.getBundle} would first look for a class of that name, which opens every library and slows the start. */
    private static ResourceBundle read(String file) {
        try (InputStream in = Objects.requireNonNull(Language.class.getResourceAsStream(file), file)) {
            return new PropertyResourceBundle(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every message without arguments as one bundle, which is how FXML asks for {@code %key}. */
    public static ResourceBundle bundle() {
        return new ResourceBundle() {
            @Override
            protected Object handleGetObject(String key) {
                return Message.of(key).text();
            }

            @Override
            public boolean containsKey(String key) {
                return true;
            }

            @Override
            public Enumeration<String> getKeys() {
                return Collections.emptyEnumeration();
            }
        };
    }
}
