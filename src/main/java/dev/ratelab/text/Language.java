package dev.ratelab.text;

import java.util.Collections;
import java.util.Enumeration;
import java.util.Locale;
import java.util.ResourceBundle;

/** Chooses the language of text for people, and finds a message's wording in it. */
public final class Language {
    /** The bundles without a language suffix are the English ones. */
    public static final Locale ENGLISH = Locale.ROOT;

    private Language() {}

    /** The user's language. English is the only one that has bundles. */
    public static Locale current() {
        return ENGLISH;
    }

    static String pattern(String key, Locale language) {
        String bundle = "dev.ratelab." + key.substring(0, key.lastIndexOf('.'));
        return ResourceBundle.getBundle(bundle, language).getString(key);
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
