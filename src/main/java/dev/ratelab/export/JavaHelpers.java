package dev.ratelab.export;

import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.ForwardedFor;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The methods that exported Java calls to tell callers and paths apart. */
public final class JavaHelpers {
    private static final String SENDER = """
            /** The last hop that no trusted proxy has. A caller can forge the hops before its own. */
            private static InetAddress sender(InetAddress peer, List<String> forwardedFor) {
                String[] hops = String.join(",", forwardedFor).split(",", -1);
                InetAddress sender = peer;
                for (int i = hops.length - 1; i >= 0 && within(sender, %s); i--) {
                    InetAddress hop = literal(hops[i].strip().replaceFirst(%s, "$1$3"));
                    if (hop == null) {
                        break;
                    }
                    sender = hop;
                }
                return sender;
            }
            """;
    private static final Map.Entry<String, String> CLIENT =
            Map.entry("named(", """
            /** A value that looks like an address must not take that address's count. */
            private static String named(String value) {
                return value.replaceFirst("%s", "key:$0");
            }
            """.formatted(Language.LIKE_AN_ADDRESS));
    private static final List<Map.Entry<String, String>> OTHERS = List.of(
            Map.entry("first(", """
                    private static String first(List<String> values) {
                        return values.isEmpty() ? "" : values.get(0);
                    }
                    """),
            Map.entry("bounded(", """
                    /** A key's size is not the caller's to choose. */
                    private static String bounded(String key) {
                        return key.length() <= 200 ? key : java.util.UUID.nameUUIDFromBytes(key.getBytes(java.nio.charset.StandardCharsets.UTF_8)).toString();
                    }
                    """),
            Map.entry("normal(", """
                    /** One spelling of a path: without its query, parameters, needless escapes, repeated slashes and dots. */
                    private static String normal(String target) {
                        String path = ESCAPES.matcher(target.split("[?#]", 2)[0]).replaceAll(escapes -> java.util.regex.Matcher.quoteReplacement(
                                java.net.URLDecoder.decode(
                                        escapes.group().toUpperCase(java.util.Locale.ROOT).replaceAll("%(2[035F]|3F|[01].|7F)", "%25$1"),
                                        java.nio.charset.StandardCharsets.UTF_8)));
                        java.util.Deque<String> kept = new java.util.ArrayDeque<>();
                        boolean folder = false;
                        for (String written : path.split("/", -1)) {
                            String segment = written.split(";", 2)[0];
                            folder = segment.isEmpty() || segment.equals(".") || segment.equals("..");
                            if (segment.equals("..")) {
                                kept.pollLast();
                            } else if (!folder) {
                                kept.addLast(segment);
                            }
                        }
                        return "/" + String.join("/", kept) + (folder && !kept.isEmpty() ? "/" : "");
                    }

                    private static final java.util.regex.Pattern ESCAPES = java.util.regex.Pattern.compile("(?:%\\\\p{XDigit}{2})++");
                    """),
            Map.entry("loose(", """
                    private static String loose(String path) {
                        return path.toLowerCase(java.util.Locale.ROOT).replaceFirst("(?<=.)/++$", "");
                    }
                    """),
            Map.entry("within(", """
                    private static boolean within(InetAddress address, String... ranges) {
                        for (String range : ranges) {
                            String[] parts = range.split("/");
                            int bits = Integer.parseInt(parts[1]);
                            if (prefix(literal(parts[0]), bits).equals(prefix(address, bits))) {
                                return true;
                            }
                        }
                        return false;
                    }
                    """),
            Map.entry("literal(", """
                    /** Null for text that is not an address. No name is looked up. */
                    private static InetAddress literal(String text) {
                        try {
                            boolean v4 = text.matches("((25[0-5]|2[0-4]\\\\d|1?\\\\d?\\\\d)(\\\\.(?!$)|$)){4}");
                            return v4 || text.contains(":") ? InetAddress.getByName(v4 ? text : "[" + text + "]") : null;
                        } catch (java.net.UnknownHostException e) {
                            return null;
                        }
                    }
                    """),
            Map.entry("network(", """
                    private static String network(InetAddress address, int ipv6Bits) {
                        return prefix(address, address.getAddress().length == 4 ? 32 : ipv6Bits);
                    }
                    """),
            Map.entry("prefix(", """
                    private static String prefix(InetAddress address, int bits) {
                        byte[] bytes = address.getAddress();
                        return bytes.length + ":" + new java.math.BigInteger(1, bytes).shiftRight(8 * bytes.length - bits);
                    }
                    """));

    private JavaHelpers() {}

    /** The methods that the code calls. */
    public static String calledBy(String code, CallerIdentity identity) {
        String sender = SENDER.formatted(
                Language.strings(identity.trustedProxies()), Literals.string(ForwardedFor.DECORATED_HOP.pattern()));
        return Language.helpers(
                code,
                Stream.concat(Stream.of(Map.entry("sender(", sender), CLIENT), OTHERS.stream())
                        .toList());
    }
}
