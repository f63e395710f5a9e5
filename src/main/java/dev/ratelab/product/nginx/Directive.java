package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.Findings;
import dev.ratelab.model.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One directive of an nginx config, with its block if it has one. */
public record Directive(String name, List<String> arguments, List<Directive> block, ConfigLine line) {
    /** Reads a config, and in place of each include the files that it names within the config's own folder. */
    public static List<Directive> parse(String text, Optional<Path> file, Findings findings) {
        return new NginxSyntax(text, "", new NginxIncludes(file, findings)).block(0, false);
    }

    String argument(int index) {
        if (index >= arguments.size()) {
            throw line.problem(Words.printable(name) + " needs more arguments");
        }
        return arguments.get(index);
    }

    /** The value of an argument written name=value. */
    Optional<String> option(String option) {
        return arguments.stream()
                .filter(argument -> argument.startsWith(option + "="))
                .map(argument -> argument.substring(option.length() + 1))
                .findFirst();
    }

    static List<Directive> named(List<Directive> block, String name) {
        return block.stream().filter(directive -> directive.name.equals(name)).toList();
    }

    /** This and all that it holds. */
    Stream<Directive> flattened() {
        return Stream.concat(Stream.of(this), block.stream().flatMap(Directive::flattened));
    }
}
