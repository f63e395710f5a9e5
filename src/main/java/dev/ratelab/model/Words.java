package dev.ratelab.model;

import dev.ratelab.text.Message;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Prepares users' own text for messages, and suggests a known name for a misspelt one. */
public final class Words {
    private static final int LONGEST_QUOTE = 60;

    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private Words() {}

    public static String quote(String text) {
        return '"' + printable(shortened(text, LONGEST_QUOTE)) + '"';
    }

    public static String shortened(String text, int mostCharacters) {
        return text.length() > mostCharacters ? text.substring(0, mostCharacters) + "…" : text;
    }

    /** One line without control characters, so that a name cannot send commands to a terminal. */
    public static String printable(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }

    /** One spelling for names that look alike: an accent can be part of its letter or follow it. */
    public static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    /** Says that a name is not known, and which one was probably meant if any is close to it. */
    public static InputException unknown(Message what, String given, Collection<String> known) {
        return unknown(what, given, known, Math.max(2, given.length() / 2));
    }

    /** For a field, type or choice in a file, where the nearest known name is always suggested. */
    public static InputException unknownInFile(Message what, String given, Collection<String> known) {
        return unknown(what, given, known, Integer.MAX_VALUE);
    }

    /** The choice with the given name, in any letter case. Throws if there is none. */
    public static <T> T choose(Message what, String given, List<T> choices, Function<T, String> name) {
        for (T choice : choices) {
            if (name.apply(choice).equalsIgnoreCase(given.strip())) {
                return choice;
            }
        }
        throw unknownInFile(what, given, choices.stream().map(name).toList());
    }

    private static InputException unknown(Message what, String given, Collection<String> known, int mostEdits) {
        String folded =
                given.substring(0, Math.min(given.length(), LONGEST_QUOTE)).toLowerCase(Locale.ROOT);
        ToIntFunction<String> edits = name -> distance(folded, name.toLowerCase(Locale.ROOT));
        List<Message> advice = new ArrayList<>();
        known.stream()
                .min(Comparator.comparingInt(edits))
                .filter(nearest -> edits.applyAsInt(nearest) <= mostEdits)
                .ifPresent(nearest -> advice.add(Message.of("model.words.didYouMean", quote(nearest))));
        if (known.size() > advice.size()) {
            advice.add(Message.of("model.words.known", printable(String.join(", ", known))));
        }
        String key = advice.isEmpty() ? "model.words.unknown" : "model.words.unknownWithAdvice";
        return InputException.of(key, what, quote(given), Message.sentences(advice));
    }

    /** The name, or the name with the first number that makes it new. */
    public static String unique(String name, Collection<String> taken) {
        String candidate = name;
        for (int n = 2; taken.contains(candidate); n++) {
            candidate = name + " " + n;
        }
        return candidate;
    }

    private static int distance(String given, String known) {
        boolean partOf = given.length() > 2 && (known.contains(given) || given.contains(known));
        return LevenshteinDistance.getDefaultInstance().apply(given, known) - (partOf ? LONGEST_QUOTE : 0);
    }
}
