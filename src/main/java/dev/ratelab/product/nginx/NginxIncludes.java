package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.ImportContext;
import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Glob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the files of an {@code include}, but only below the config's own folder, which stands in for /etc/nginx. */
final class NginxIncludes {
    private static final int MOST_FILES = 2000;
    private static final Pattern STOCK =
            Pattern.compile(".*(mime\\.types|_params|fastcgi\\.conf|modules(-enabled)?/\\*\\.conf)");

    private final ImportContext config;
    private final Optional<Path> folder;
    private final List<Path> named = new ArrayList<>();
    private int files;
    private long characters;

    NginxIncludes(ImportContext config) {
        this.config = config;
        folder = config.file().map(file -> file.toAbsolutePath().normalize().getParent());
    }

    /** The config's directives, with those of the included files in place of each include. */
    List<Directive> readConfig() {
        return new NginxSyntax(config.text(), "", this).block(0, false);
    }

    ConfigLine line(String file, int number) {
        return new ConfigLine(file, number, config);
    }

    /** The files that a config's includes name, as far as it can be read. */
    static List<Path> namedBy(Path file) {
        List<Path> named = List.of();
        try {
            NginxIncludes includes = new NginxIncludes(new ImportContext(Disk.readText(file), Optional.of(file)));
            named = includes.named;
            includes.readConfig();
        } catch (InputException e) {
            // The import itself will stop at the same place, and report the error.
        }
        return named;
    }

    List<Directive> read(Directive include, int depth) {
        String pattern = include.argument(0);
        String relative = pattern.replaceFirst("^(/usr/local)?/etc/nginx/", "");
        List<Path> found = folder.isPresent() ? find(folder.get(), relative) : List.of();
        named.addAll(found);
        if (STOCK.matcher(pattern).matches()) {
            return List.of();
        }
        if (found.isEmpty()) {
            include.note("product.nginx.import.includeNotFound", pattern);
        }
        List<Directive> directives = new ArrayList<>();
        for (Path file : found) {
            String name = folder.orElseThrow().relativize(file).toString();
            String given = Disk.readText(file);
            String text = InputException.within(name, () -> new ImportContext(given, Optional.empty()).text());
            characters += text.length();
            boolean fits = ++files <= MOST_FILES && characters <= InputLimits.SCENARIO_BYTES;
            String mostBytes = Numbers.bytes(InputLimits.SCENARIO_BYTES);
            include.line().check(fits, "product.nginx.import.tooManyIncludes", MOST_FILES, mostBytes);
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
            Glob glob = new Glob(pattern.substring(slash));
            Predicate<String> isWanted = name -> glob.matches(name) && !name.startsWith(".");
            try (Stream<Path> all = Files.list(parent)) {
                Stream<Path> wanted =
                        all.filter(file -> isWanted.test(file.getFileName().toString()));
                return wanted.filter(Files::isRegularFile).sorted().toList();
            }
        } catch (IOException | InvalidPathException e) {
            return List.of();
        }
    }
}
