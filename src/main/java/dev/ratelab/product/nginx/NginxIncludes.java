package dev.ratelab.product.nginx;

import dev.ratelab.importing.Findings;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Glob;
import dev.ratelab.product.Imports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files of an {@code include}. It looks only below the config's own folder, wherever that was copied from. */
public final class NginxIncludes {
    private static final int MOST_FILES = 2000;
    private static final Pattern STOCK =
            Pattern.compile(".*(mime\\.types|_params|fastcgi\\.conf|modules(-enabled)?/\\*\\.conf)");

    private final Optional<Path> folder;
    private final Findings findings;
    private final List<Path> named = new ArrayList<>();
    private int files;
    private long characters;

    NginxIncludes(Optional<Path> config, Findings findings) {
        folder = config.map(file -> file.toAbsolutePath().normalize().getParent());
        this.findings = findings;
    }

    /** The files that a config's includes name, as far as it can be read. */
    public static List<Path> namedBy(Path config) {
        NginxIncludes includes = new NginxIncludes(Optional.of(config), new Findings());
        try {
            new NginxSyntax(Imports.unmarked(Imports.text(config)), "", includes).block(0, false);
        } catch (InputException e) {
            // Importing it says what is wrong, and reads no further either.
        }
        return includes.named;
    }

    List<Directive> read(Directive include, int depth) {
        String pattern = include.argument(0);
        List<Path> found = folder.map(root -> find(root, pattern.replaceFirst("^(/usr/local)?/etc/nginx/", "")))
                .orElse(List.of());
        named.addAll(found);
        if (STOCK.matcher(pattern).matches()) {
            return List.of();
        }
        if (found.isEmpty()) {
            findings.remark(
                    include.line(),
                    "include " + pattern + " names no file beside this config, so any limits there are missing");
        }
        List<Directive> directives = new ArrayList<>();
        for (Path file : found) {
            String name = folder.orElseThrow().relativize(file).toString();
            String given = Imports.text(file);
            String text = InputException.within(name, () -> Imports.unmarked(given));
            characters += text.length();
            if (++files > MOST_FILES || characters > InputLimits.SCENARIO_BYTES) {
                throw include.line()
                        .problem("the includes pass the limit of " + Numbers.grouped(MOST_FILES) + " files or "
                                + Numbers.bytes(InputLimits.SCENARIO_BYTES));
            }
            directives.addAll(new NginxSyntax(text, name, this).block(depth, false));
        }
        return directives;
    }

    private static List<Path> find(Path root, String pattern) {
        int slash = pattern.lastIndexOf('/') + 1;
        try {
            Path parent = root.resolve(pattern.substring(0, slash)).normalize();
            if (!parent.startsWith(root) || !Files.isDirectory(parent)) {
                return List.of();
            }
            Glob name = new Glob(pattern.substring(slash));
            try (Stream<Path> all = Files.list(parent)) {
                return all.filter(file -> name.matches(file.getFileName().toString())
                                && !file.getFileName().toString().startsWith(".")
                                && Files.isRegularFile(file))
                        .sorted()
                        .toList();
            }
        } catch (IOException | InvalidPathException e) {
            return List.of();
        }
    }
}
