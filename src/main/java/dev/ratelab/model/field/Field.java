package dev.ratelab.model.field;

import dev.ratelab.text.Message;
import java.util.Locale;

/** A named member of an object in a file: a single value, or a nested part. */
public sealed interface Field<T> permits Param, Part {
    String name();

    default boolean required() {
        return false;
    }

    /** The key of the sentence that explains the field. */
    String helpKey();

    default Message help() {
        return Message.of(helpKey());
    }

    /** The field's name as a form shows it: "refillMode" becomes "Refill mode". */
    default String label() {
        String words = name().replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
        return (Character.toUpperCase(words.charAt(0)) + words.substring(1)).replace("Ipv6", "IPv6");
    }
}
