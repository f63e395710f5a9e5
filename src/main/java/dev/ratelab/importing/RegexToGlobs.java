package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Turns the simple regular expressions that configs hold into patterns with stars. */
public final class RegexToGlobs {
    /** Thrown where an expression says something that patterns with stars cannot. */
    private static final class Unsupported extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final int MOST = 64;
    private static final int LONGEST = 1000;
    private static final String START = "\1";
    private static final String END = "\2";
    private static final Pattern ANY = Pattern.compile("(\\.|\\[\\\\s\\\\S])[*+]\\??");
    private static final Pattern FEW = Pattern.compile("\\[\\w{1,4}](?![*+{])");
    private static final Pattern CLASS = Pattern.compile("(\\[[^]]+]|\\\\[dwS])([*+?]|\\{[\\d,]+})?");
    private static final Pattern GROUP = Pattern.compile("\\((\\?:|\\?P?<\\w+>)?");

    private final String regex;
    private int at;
    private boolean widened;

    /**
     * Patterns that together match what the expression matches.
     *
     * @param widened whether a class of characters became a star, which matches more
     */
    public record Result(List<String> patterns, boolean widened) {}

    private RegexToGlobs(String regex) {
        this.regex = regex;
    }

    /** Empty if the expression is too complex. It may match any part of a value, unless it has ^ or $. */
    public static Optional<Result> of(String regex) {
        RegexToGlobs parser = new RegexToGlobs(regex);
        try {
            Stream<String> all = parser.alternatives().stream().map(RegexToGlobs::withOpenEnds);
            List<String> patterns = all.distinct().toList();
            require(parser.at == regex.length());
            return Optional.of(new Result(patterns, parser.widened));
        } catch (Unsupported e) {
            return Optional.empty();
        }
    }

    /** Puts a star at each end that has no anchor. No pattern can have an anchor anywhere else. */
    private static String withOpenEnds(String text) {
        String pattern = ("*" + text + "*").replace("*" + START, "").replace(END + "*", "");
        require(!pattern.contains(START) && !pattern.contains(END));
        return pattern.replaceAll("\\*+", "*");
    }

    private List<String> alternatives() {
        List<String> all = new ArrayList<>(sequence());
        while (skip('|')) {
            all.addAll(sequence());
        }
        return all;
    }

    private List<String> sequence() {
        List<String> texts = List.of("");
        while (at < regex.length() && "|)".indexOf(regex.charAt(at)) < 0) {
            List<String> options = new ArrayList<>(atom());
            if (skip('?')) {
                options.add("");
            }
            texts = texts.stream()
                    .flatMap(text -> options.stream().map(option -> text + option))
                    .toList();
            require(texts.size() <= MOST && regex.length() <= LONGEST);
        }
        return texts;
    }

    private List<String> atom() {
        if (skip(ANY)) {
            return List.of("*");
        }
        int from = at;
        if (skip(FEW)) {
            return List.of(regex.substring(from + 1, at - 1).split(""));
        }
        if (skip(CLASS)) {
            widened = true;
            return List.of("*");
        }
        if (regex.length() <= LONGEST && skip(GROUP)) {
            List<String> inner = alternatives();
            require(skip(')'));
            return inner;
        }
        char first = regex.charAt(at++);
        if (first == '\\') {
            require(at < regex.length() && !Character.isLetterOrDigit(regex.charAt(at)) && regex.charAt(at) != '*');
            return List.of(String.valueOf(regex.charAt(at++)));
        }
        require("*+?{[(".indexOf(first) < 0);
        // An unescaped dot is nearly always meant as a literal dot.
        return List.of(first == '^' ? START : first == '$' ? END : String.valueOf(first));
    }

    private boolean skip(char expected) {
        boolean there = at < regex.length() && regex.charAt(at) == expected;
        at += there ? 1 : 0;
        return there;
    }

    private boolean skip(Pattern expected) {
        Matcher matcher = expected.matcher(regex).region(at, regex.length());
        boolean there = matcher.lookingAt();
        at = there ? matcher.end() : at;
        return there;
    }

    private static void require(boolean met) {
        if (!met) {
            throw new Unsupported();
        }
    }

    /** Makes a match ignore letter case. That also drops a path's last slash, so /a/* needs a second match for /a/. */
    static Stream<Settings> inAnyCase(Settings match, boolean anySlashes) {
        String path = match.text(Match.PATH);
        Settings loose = match.with(Match.LOOSE_PATH, true);
        boolean isFolder = !anySlashes && path.length() > 2 && path.endsWith("/*");
        return isFolder ? Stream.of(match.with(Match.PATH, new Glob(StringUtils.chop(path))), loose) : Stream.of(loose);
    }

    /** The matches for an expression on one field, with notes on how they differ. None if it is too complex. */
    public static List<Settings> matches(Param<Glob> field, String regex, boolean ignoreCase, ConfigLine line) {
        boolean loose = ignoreCase && field.equals(Match.PATH);
        boolean anySlashes = loose && regex.endsWith("/*$");
        try {
            Result result = of(anySlashes ? regex.substring(0, regex.length() - 3) + "$" : regex)
                    .orElseThrow(Unsupported::new);
            List<Settings> matches = result.patterns.stream()
                    .map(text -> Settings.NONE.with(field, field.kind().parse(text)))
                    .flatMap(match -> loose ? inAnyCase(match, anySlashes) : Stream.of(match))
                    .toList();
            if (result.widened) {
                line.note("importing.notes.widenedExpression", Words.quote(regex), String.join(", ", result.patterns));
            }
            if (loose && !anySlashes && !result.patterns.stream().allMatch(text -> text.matches("(.*[^/])?\\*"))) {
                line.note("importing.notes.caseIgnoresSlash", Words.quote(regex));
            }
            return matches;
        } catch (Unsupported | InputException e) {
            line.note("importing.notes.unknownExpression", Words.quote(regex));
            return List.of();
        }
    }
}
