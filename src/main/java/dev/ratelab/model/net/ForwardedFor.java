package dev.ratelab.model.net;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the sender among the hops of an X-Forwarded-For header. A caller can forge every hop before its own. */
public final class ForwardedFor {
    public static final String HEADER = "X-Forwarded-For";

    /** A hop that has a port or brackets. Its first or third group is the bare address. Exported code uses it too. */
    public static final Pattern DECORATED_HOP = Pattern.compile("^\\[(.*)\\](:\\d+)?$|^([\\d.]+):\\d+$");

    /** Loopback, link-local, RFC 1918 and unique local. */
    public static final List<AddressRange> PRIVATE = AddressRange.LIST.parse(
            "127.0.0.0/8, 169.254.0.0/16, 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, ::1, fe80::/10, fc00::/7");

    private ForwardedFor() {}

    /** For a real request: walks back from the peer through the hops, and stops at the first that is not a trusted proxy. */
    public static Address sender(Address peer, String header, List<AddressRange> trusted) {
        // Not parsed as quoted values: an open quote from the client would swallow what the proxy appended.
        String[] hops = header.split(",", -1);
        Address sender = peer;
        for (int i = hops.length - 1; i >= 0 && AddressRange.anyContains(trusted, sender); i--) {
            Optional<Address> hop = Address.parse(bare(hops[i]));
            if (hop.isEmpty()) {
                break;
            }
            sender = hop.get();
        }
        return sender;
    }

    /** For a log, whose proxies may not all be named: the last hop that is neither trusted nor private, or the first. */
    public static String loggedSender(String header, List<AddressRange> trusted) {
        List<String> hops = Stream.of(header.split(",", -1))
                .map(ForwardedFor::bare)
                .filter(hop -> !hop.isEmpty())
                .toList();
        int last = hops.size() - 1;
        while (last > 0 && isProxy(hops.get(last), trusted)) {
            last--;
        }
        return last < 0 ? header : hops.get(last);
    }

    public static boolean isProxy(String hop, List<AddressRange> trusted) {
        Address at = Address.parse(hop).orElse(null);
        return at != null && (AddressRange.anyContains(trusted, at) || AddressRange.anyContains(PRIVATE, at));
    }

    /** The hop without its port or brackets. IIS writes a plus for each space. */
    private static String bare(String hop) {
        String text = hop.replace('+', ' ').strip();
        Matcher parts = DECORATED_HOP.matcher(text);
        return parts.matches() ? Objects.requireNonNullElse(parts.group(1), parts.group(3)) : text;
    }
}
