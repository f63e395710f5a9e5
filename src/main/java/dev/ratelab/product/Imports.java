package dev.ratelab.product;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.ImportResult;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.PolicyFileImporter;
import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Imports a config or a load test, with the importer that recognises its content. */
public final class Imports {
    private static final List<Importer> ALL = Stream.concat(
                    Products.each(Product::importers).stream(), Stream.of(new PolicyFileImporter()))
            .toList();

    private Imports() {}

    /** The titles of the formats that can be imported. */
    public static List<Message> formats() {
        return ALL.stream().map(importer -> importer.about().title()).distinct().toList();
    }

    /** The same titles as one phrase. */
    public static Message known() {
        return Message.anyOf(formats());
    }

    public static ImportResult read(Path file) {
        String text = Disk.readText(file);
        return InputException.within(file.toString(), () -> parse(text, Optional.of(file)));
    }

    /** Whether a file that is opened or dropped is meant for importing, judging by its name. */
    public static boolean looksLikeConfig(Path file) {
        String name = String.valueOf(file.getFileName());
        return !name.isEmpty()
                && ALL.stream()
                        .anyMatch(importer ->
                                name.matches("(?i)" + importer.about().fileNames()));
    }

    /** The files that importing a config reads, which no output may replace. */
    public static List<Path> inputsOf(Path file) {
        return Stream.concat(Stream.of(file), ALL.stream().flatMap(importer -> importer.includedFiles(file).stream()))
                .toList();
    }

    /** Reads a config. If it came from a file, the files that it includes are looked for beside that one. */
    public static ImportResult parse(String text, Optional<Path> file) {
        ConfigText config = new ConfigText(text, file);
        if (config.text().isBlank()) {
            throw InputException.of("io.json.empty");
        }
        for (Importer.Syntax syntax : Importer.Syntax.values()) {
            // There may be several, because one appsettings.json can hold the sections of several products.
            List<Importer> importers = ofSyntax(syntax)
                    .filter(importer -> importer.recognises(config))
                    .toList();
            if (!importers.isEmpty()) {
                importers.forEach(importer -> importer.read(config));
                return config.result().build(importers.get(0).about().title());
            }
            if (syntax == Importer.Syntax.JSON && config.isJson()) {
                throw unknownFormat(syntax);
            }
        }
        throw unknownFormat(Importer.Syntax.OTHER);
    }

    private static Stream<Importer> ofSyntax(Importer.Syntax syntax) {
        return ALL.stream().filter(importer -> importer.about().syntax() == syntax);
    }

    private static InputException unknownFormat(Importer.Syntax syntax) {
        List<String> keywords = ofSyntax(syntax)
                .flatMap(importer -> importer.about().keywords().stream())
                .map(String::strip)
                .toList();
        return InputException.of("importing.problems.unknownFormat", Message.anyOf(keywords), Message.list(formats()));
    }
}
