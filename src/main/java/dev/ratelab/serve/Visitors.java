package dev.ratelab.serve;

import dev.ratelab.format.config.Identity;
import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Call;
import dev.ratelab.model.InputException;
import dev.ratelab.policy.Rule;
import dev.ratelab.policy.Visitor;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Reads who sent a request and what it asks for. */
final class Visitors {
    private static final String KEY_HEADER = "X-API-Key";
    private static final String COST_HEADER = "X-Cost";

    private static final int LONGEST_NAME = 256;
    private static final String PEER = Peer.class.getName();
    private static final Pattern LIKE_AN_ADDRESS =
            Pattern.compile("\\d+(\\.\\d+){3}(/\\d+)?|(\\p{XDigit}*:){2,8}[\\p{XDigit}./]*");
    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[\\d.]+):\\d+");

    private record Peer(Address address, String text) {
        Peer(Address address) {
            this(address, address.toString());
        }
    }

    private final List<AddressRange> proxies;

    Visitors(ServeOptions options) {
        proxies = options.settings().find(ServeOptions.TRUST_PROXY).orElse(List.of());
    }

    Visitor read(Request request) {
        HttpFields headers = request.getHeaders();
        Peer peer = sender(peer(request), headers);
        String sentKey = null;
        String tier = null;
        String cost = null;
        // One pass for all three, backwards so that the first of each counts. Jetty knows none of them by name.
        for (int i = headers.size() - 1; i >= 0; i--) {
            HttpField field = headers.getField(i);
            if (field.getHeader() == null) {
                sentKey = field.is(KEY_HEADER) ? field.getValue() : sentKey;
                tier = field.is(Identity.TIER_HEADER) ? field.getValue() : tier;
                cost = field.is(COST_HEADER) ? field.getValue() : cost;
            }
        }
        String key = name(KEY_HEADER, sentKey);
        // Decoded and without dot segments, or /%6Cogin and /a/../login would walk around a rule for /login.
        String path = Objects.requireNonNullElse(request.getHttpURI().getCanonicalPath(), "/");
        return new Visitor(
                key.isEmpty() ? peer.text() : posesAsAddress(key) ? "key:" + key : key,
                peer.address(),
                peer.text(),
                name(Identity.TIER_HEADER, tier),
                new Call(request.getMethod(), path, Call.DEFAULT.status()),
                cost(cost));
    }

    /** Such a key must get neither that address's quota nor its place on the allowlist. */
    private static boolean posesAsAddress(String key) {
        return (key.indexOf('.') >= 0 || key.indexOf(':') >= 0)
                && LIKE_AN_ADDRESS.matcher(key).matches();
    }

    private static Peer peer(Request request) {
        ConnectionMetaData connection = request.getConnectionMetaData();
        if (connection.getAttribute(PEER) instanceof Peer known) {
            return known;
        }
        ByteBuffer bytes = ByteBuffer.wrap(((InetSocketAddress) connection.getRemoteSocketAddress())
                .getAddress()
                .getAddress());
        Peer peer = new Peer(
                bytes.remaining() == Integer.BYTES
                        ? Address.v4(Integer.toUnsignedLong(bytes.getInt()))
                        : new Address(bytes.getLong(), bytes.getLong()));
        connection.setAttribute(PEER, peer);
        return peer;
    }

    /** Walks back from the peer for as long as a trusted proxy vouches for the hop before it. The rest is hearsay. */
    private Peer sender(Peer peer, HttpFields headers) {
        Address sender = peer.address();
        if (!trusted(sender)) {
            return peer;
        }
        // Not parsed as quoted values: an open quote from the client would swallow what the proxy appended.
        String[] hops = String.join(",", headers.getValuesList(HttpHeader.X_FORWARDED_FOR))
                .split(",", -1);
        for (int i = hops.length - 1; i >= 0 && trusted(sender); i--) {
            Matcher port = WITH_PORT.matcher(hops[i].strip());
            Optional<Address> hop = Address.parse(port.matches() ? port.group(1) : hops[i]);
            if (hop.isEmpty()) {
                break;
            }
            sender = hop.get();
        }
        return sender.equals(peer.address()) ? peer : new Peer(sender);
    }

    private boolean trusted(Address address) {
        return !proxies.isEmpty() && proxies.stream().anyMatch(range -> range.contains(address));
    }

    /** Empty if the header is missing, or is the dash that a log writes for that. */
    private static String name(String header, @Nullable String value) {
        if (value == null || value.equals("-")) {
            return "";
        }
        if (value.length() > LONGEST_NAME) {
            throw new HttpException.RuntimeException(
                    HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE_431,
                    header + " is longer than the limit of " + LONGEST_NAME + " bytes");
        }
        return new String(value.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    }

    private static int cost(@Nullable String text) {
        try {
            return text == null ? 1 : Rule.COST.kind().parse(text).intValue();
        } catch (InputException e) {
            throw new HttpException.RuntimeException(
                    HttpStatus.BAD_REQUEST_400, e.at(COST_HEADER).describe());
        }
    }
}
