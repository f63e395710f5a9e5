package dev.ratelab.model.net;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The one spelling of a request's path, which logs, live requests and rules all use. */
public final class RequestPaths {
    /** Characters that stay escaped, because they would mean something else if they were decoded. */
    private static final String RESERVED = "%/?#";

    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++|[%\\x00-\\x20\\x7f]");
    private static final HexFormat ESCAPED = HexFormat.of().withPrefix("%").withUpperCase();

    private RequestPaths() {}

    /** Drops the query, decodes needless escapes, merges repeated slashes and resolves "." and "..". */
    public static String normalise(String target) {
        if (isPlain(target)) {
            return target;
        }
        String path = ESCAPES.matcher(target.split("[?#]", 2)[0]).replaceAll(RequestPaths::respelt);
        // What is not a path, such as the "*" of OPTIONS, has no segments.
        return path.startsWith("/") ? resolveSegments(path) : path;
    }

    private static boolean isPlain(String path) {
        char before = 0;
        for (int i = 0; i < path.length(); i++) {
            char letter = path.charAt(i);
            if ((letter == '/' || letter == '.') ? before == '/' : staysEscaped(letter)) {
                return false;
            }
            before = letter;
        }
        return true;
    }

    private static boolean staysEscaped(int letter) {
        return letter <= ' ' || letter == 0x7f || (letter <= '?' && RESERVED.indexOf(letter) >= 0);
    }

    /** The replacement for one character that must be escaped, or for a run of escapes. */
    private static String respelt(MatchResult found) {
        if (found.group().length() == 1) {
            return escaped(found.group().charAt(0));
        }
        byte[] bytes = ESCAPED.parseHex(found.group());
        String text = new String(bytes, StandardCharsets.UTF_8);
        boolean valid = text.indexOf('\ufffd') < 0;
        // Bytes that are not UTF-8 stay escaped, or different paths would become one.
        IntStream letters = (valid ? text : new String(bytes, StandardCharsets.ISO_8859_1)).codePoints();
        IntFunction<String> spelling =
                c -> staysEscaped(c) || (!valid && c > 0x7f) ? escaped(c) : Character.toString(c);
        return Matcher.quoteReplacement(letters.mapToObj(spelling).collect(Collectors.joining()));
    }

    private static String escaped(int oneByte) {
        return "%" + ESCAPED.toHexDigits((byte) oneByte);
    }

    private static String resolveSegments(String path) {
        Deque<String> kept = new ArrayDeque<>();
        boolean endsInSlash = false;
        for (String segment : path.split("/", -1)) {
            endsInSlash = segment.isEmpty() || segment.equals(".") || segment.equals("..");
            if (segment.equals("..")) {
                kept.pollLast();
            } else if (!endsInSlash) {
                kept.addLast(segment);
            }
        }
        return "/" + String.join("/", kept) + (endsInSlash && !kept.isEmpty() ? "/" : "");
    }
}
