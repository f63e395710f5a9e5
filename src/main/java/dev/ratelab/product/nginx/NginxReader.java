package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.ImportContext;
import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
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

/**
 * Reads an nginx config into directives, with those of the included files in place of each {@code include}. It looks
 * for them only below the config's own folder, which stands in for /etc/nginx.
 */
final class NginxReader {
    private static final int DEEPEST = 40;
    private static final int MOST_FILES = 2000;
    private static final Pattern STOCK =
            Pattern.compile(".*(mime\\.types|_params|fastcgi\\.conf|modules(-enabled)?/\\*\\.conf)");

    private final ImportContext config;
    private final Optional<Path> folder;
    private final List<Path> named = new ArrayList<>();
    private int files;
    private long characters;

    NginxReader(ImportContext config) {
        this.config = config;
        folder = config.file().map(file -> file.toAbsolutePath().normalize().getParent());
    }

    List<Directive> readConfig() {
        return new Parser(config.text(), "").block(0, false);
    }

    /** The files that a config's includes name, as far as it can be read. */
    static List<Path> namedBy(Path file) {
        List<Path> named = List.of();
        try {
            NginxReader reader = new NginxReader(new ImportContext(Disk.readText(file), Optional.of(file)));
            named = reader.named;
            reader.readConfig();
        } catch (InputException e) {
            // The import itself will stop at the same place, and report the error.
        }
        return named;
    }

    private List<Directive> read(Directive include, int depth) {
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
            directives.addAll(new Parser(text, name).block(depth, false));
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

    /** Splits one file into directives, by the rules of nginx's own reader. */
    private final class Parser {

        private final String text;
        private final String file;

        private int at;
        private int line = 1;

        Parser(String text, String file) {
            this.text = text;
            this.file = file;
        }

        List<Directive> block(int depth, boolean braced) {
            ConfigLine opened = here();
            opened.check(depth <= DEEPEST, "product.nginx.import.tooDeep", DEEPEST);
            List<Directive> directives = new ArrayList<>();
            while (skipSpace() && text.charAt(at) != '}') {
                Directive directive = directive(depth);
                directives.addAll(directive.name().equals("include") ? read(directive, depth + 1) : List.of(directive));
            }
            opened.check(!braced || at < text.length(), "product.nginx.import.unclosedBlock");
            here().check(braced || at == text.length(), "product.nginx.import.strayBrace");
            at++;
            return directives;
        }

        private Directive directive(int depth) {
            ConfigLine start = here();
            List<String> words = new ArrayList<>();
            while (skipSpace() && ";{}".indexOf(text.charAt(at)) < 0) {
                words.add(word());
            }
            start.check(!words.isEmpty(), "product.nginx.import.missingName");
            String name = words.remove(0);
            char end = at < text.length() ? next() : '}';
            start.check(end != '}', "product.nginx.import.missingSemicolon", Words.quote(name));
            List<Directive> block =
                    end == ';' ? List.of() : name.endsWith("_lua_block") ? skipCode() : block(depth + 1, true);
            return new Directive(name, List.copyOf(words), block, start);
        }

        private String word() {
            ConfigLine start = here();
            char quote = "\"'".indexOf(text.charAt(at)) >= 0 ? next() : 0;
            StringBuilder word = new StringBuilder();
            for (char last = 0; at < text.length(); ) {
                char c = text.charAt(at);
                if (quote == 0 && (Character.isWhitespace(c) || c == ';' || (c == '{' && last != '$'))) {
                    break;
                }
                last = next();
                if (c == quote) {
                    return word.toString();
                }
                word.append(c == '\\' && at < text.length() ? unescape(next()) : String.valueOf(c));
            }
            start.check(quote == 0, "product.nginx.import.unclosedQuote");
            return word.toString();
        }

        /** A backslash stays unless nginx knows the escape. */
        private static String unescape(char escaped) {
            int known = "\"'\\trn".indexOf(escaped);
            return known < 0 ? "\\" + escaped : String.valueOf("\"'\\\t\r\n".charAt(known));
        }

        /** A block of Lua holds no directives. */
        private List<Directive> skipCode() {
            for (int open = 1; open > 0 && at < text.length(); ) {
                char c = next();
                open += c == '{' ? 1 : c == '}' ? -1 : 0;
            }
            return List.of();
        }

        /** Skips spaces and comments, and says whether anything is left. */
        private boolean skipSpace() {
            for (boolean comment = false; at < text.length(); next()) {
                char c = text.charAt(at);
                comment = c == '#' || (comment && c != '\n');
                if (!comment && !Character.isWhitespace(c)) {
                    return true;
                }
            }
            return false;
        }

        private char next() {
            line += text.charAt(at) == '\n' ? 1 : 0;
            return text.charAt(at++);
        }

        private ConfigLine here() {
            return new ConfigLine(file, line, config);
        }
    }
}
