package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.model.Words;
import java.util.ArrayList;
import java.util.List;

/** Splits an nginx config into directives, by the rules of nginx's own reader. */
final class NginxSyntax {
    private static final int DEEPEST = 40;

    private final String text;
    private final String file;
    private final NginxIncludes includes;
    private int at;
    private int line = 1;

    NginxSyntax(String text, String file, NginxIncludes includes) {
        this.text = text;
        this.file = file;
        this.includes = includes;
    }

    List<Directive> block(int depth, boolean braced) {
        ConfigLine opened = here();
        opened.check(depth <= DEEPEST, "product.nginx.import.tooDeep", DEEPEST);
        List<Directive> directives = new ArrayList<>();
        while (skipSpace() && text.charAt(at) != '}') {
            Directive directive = directive(depth);
            boolean isInclude = directive.name().equals("include");
            directives.addAll(isInclude ? includes.read(directive, depth + 1) : List.of(directive));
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
            if (c == '\\' && at < text.length()) {
                char escaped = next();
                int known = "\"'\\trn".indexOf(escaped);
                word.append(known < 0 ? "\\" + escaped : String.valueOf("\"'\\\t\r\n".charAt(known)));
            } else {
                word.append(c);
            }
        }
        start.check(quote == 0, "product.nginx.import.unclosedQuote");
        return word.toString();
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
        return includes.line(file, line);
    }
}
