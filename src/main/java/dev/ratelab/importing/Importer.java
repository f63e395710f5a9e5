package dev.ratelab.importing;

import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads one format of another product's config or load test into policies or traffic. */
public interface Importer {
    /**
     * What a config is written in. Importers are tried in this order, from the syntax that is easiest to recognise to the
     * hardest. For example, Java source may begin with a comment as JSON may, and YAML may quote any word in a comment.
     */
    enum Syntax {
        XML,
        SOURCE_CODE,
        JSON,
        PROPERTIES,
        YAML,
        OTHER
    }

    /**
     * Describes a format.
     *
     * @param fileNames a regular expression for the names of files that the window imports, and does not open
     * @param keywords a config has at least one of these; in JSON, they are fields of the top object
     */
    record About(Message title, Syntax syntax, String fileNames, List<String> keywords) {
        /** For a format whose files have no name of their own. */
        public static final String NO_FILE_NAMES = "";
    }

    About about();

    /** Whether the config is meant to be in this format. It may still have errors. */
    default boolean recognises(ConfigText config) {
        return about().keywords().stream()
                .anyMatch(keyword -> about().syntax() == Syntax.JSON
                        ? config.isJson() && config.json().find(keyword).isPresent()
                        : config.text().contains(keyword));
    }

    /** Adds what the config holds to its result, with a note on everything that was assumed or left out. */
    void read(ConfigText config);

    /** Reads a text that is known to be in this format. */
    default ImportResult read(String text) {
        ConfigText config = new ConfigText(text, Optional.empty());
        read(config);
        return config.result().build(about().title());
    }

    /** The other files that importing this file would read. */
    default List<Path> includedFiles(Path file) {
        return List.of();
    }
}
