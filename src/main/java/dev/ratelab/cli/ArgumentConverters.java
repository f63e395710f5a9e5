package dev.ratelab.cli;

import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Function;
import picocli.CommandLine;

/** Reads arguments as picocli would, but with errors that name no Java types. */
final class ArgumentConverters {
    private ArgumentConverters() {}

    static void register(CommandLine line) {
        line.registerConverter(Path.class, ArgumentConverters::path)
                .registerConverter(int.class, text -> whole(text, Integer::valueOf))
                .registerConverter(Integer.class, text -> whole(text, Integer::valueOf))
                .registerConverter(Long.class, text -> whole(text, Long::valueOf));
    }

    private static Path path(String text) {
        if (text.isEmpty()) {
            throw problem("cli.usage.emptyFileName");
        }
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            // Java has already put U+FFFD in place of each byte that the locale does not know.
            String key = text.contains("\ufffd") ? "cli.usage.fileNameNotInLocale" : "cli.usage.notFileName";
            throw problem(key, Words.quote(text), e.getReason());
        }
    }

    private static <T> T whole(String text, Function<String, T> parse) {
        try {
            return parse.apply(text);
        } catch (NumberFormatException e) {
            throw problem(text.matches("-?\\d+") ? "cli.usage.tooLarge" : "cli.usage.notWhole", Words.quote(text));
        }
    }

    private static CommandLine.TypeConversionException problem(String key, Object... arguments) {
        return new CommandLine.TypeConversionException(
                Message.of(key, arguments).text());
    }
}
