package dev.ratelab.export;

import dev.ratelab.model.Numbers;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** Users' text, written so that it stays text. */
public final class Literals {
    private static final int LONGEST_SLUG = 14;

    private Literals() {}

    /** A string in double quotes, in ASCII. Java, JavaScript, C# and YAML all read this form. */
    public static String string(String text) {
        return '"' + StringEscapeUtils.escapeJava(text) + '"';
    }

    /** For a line comment: what can be seen, on one line. Backslashes go too, because Java reads an escape even there. */
    public static String comment(String text) {
        return text.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}\\\\&&[^\\u200c\\u200d]]", "?");
    }

    /** An identifier: lower-case letters, digits and underscores. */
    public static String slug(String text) {
        String slug = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
        slug = slug.substring(0, Math.min(slug.length(), LONGEST_SLUG)).replaceAll("^_|_$", "");
        return slug.isEmpty() ? "limit" : slug;
    }

    /** A regular expression, without anchors, in which each star of the pattern becomes {@code any}. */
    public static String regex(Glob glob, String any) {
        return Stream.of(glob.text().split("\\*+", -1)).map(Literals::regex).collect(Collectors.joining(any));
    }

    public static String regex(String literal) {
        return literal.replaceAll("[\\\\.^$|?*+()\\[\\]{}]", "\\\\$0");
    }

    /** A normalised path's pattern as a regular expression that, if loose, is to be matched without regard to case. */
    public static String pathRegex(Settings match, String any) {
        return regex(Match.pathPattern(match).orElseThrow(), any) + (match.get(Match.LOOSE_PATH) ? "/*" : "");
    }

    public static String seconds(long nanos) {
        return Numbers.plain(BigDecimal.valueOf(nanos, 9));
    }

    /** Fills each @name@ of a template in one pass, so that what is put in is never read as a name. */
    public static String fill(String template, Map<String, String> values) {
        return Pattern.compile("@(\\w+)@")
                .matcher(template)
                .replaceAll(name -> Matcher.quoteReplacement(Objects.requireNonNull(values.get(name.group(1)))));
    }
}
