package dev.ratelab.cli;

import dev.ratelab.model.Words;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Function;
import picocli.CommandLine;

/** Reads arguments as picocli would, but complains in the user's terms and not in Java's. */
final class Converters {
    private Converters() {}

    static void register(CommandLine line) {
        line.registerConverter(Path.class, Converters::path)
                .registerConverter(int.class, text -> whole(text, Integer::valueOf))
                .registerConverter(Integer.class, text -> whole(text, Integer::valueOf))
                .registerConverter(Long.class, text -> whole(text, Long::valueOf));
    }

    private static Path path(String text) {
        if (text.isEmpty()) {
            throw new CommandLine.TypeConversionException("the file's name is empty");
        }
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            // Java has already put this mark for each byte that the locale does not know.
            throw new CommandLine.TypeConversionException(Words.quote(text) + " is not a file's name"
                    + (text.contains("\ufffd") ? " in this locale; set LC_ALL=C.UTF-8" : ": " + e.getReason()));
        }
    }

    private static <T> T whole(String text, Function<String, T> parse) {
        try {
            return parse.apply(text);
        } catch (NumberFormatException e) {
            throw new CommandLine.TypeConversionException(
                    Words.quote(text) + (text.matches("-?\\d+") ? " is too large" : " is not a whole number"));
        }
    }
}
