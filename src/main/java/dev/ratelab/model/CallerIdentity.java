package dev.ratelab.model;

import java.util.List;
import java.util.Optional;

/**
 * How a real server tells callers apart.
 *
 * @param clientHeader names the client; without one, or where a request lacks it, the address does
 * @param defaultTier the tier of a request that lacks the tier's header; empty for none
 * @param trustedProxies the peers whose X-Forwarded-For is believed
 */
public record CallerIdentity(
        Optional<HeaderName> clientHeader,
        Optional<HeaderName> tierHeader,
        String defaultTier,
        List<AddressRange> trustedProxies) {

    /** The client of a request. A value that looks like an address must not take that address's count or exemption. */
    public static String client(String headerValue, String address) {
        return headerValue.isEmpty() ? address : Address.looksLikeOne(headerValue) ? "key:" + headerValue : headerValue;
    }

    /** "The client is the caller's address. No proxy is trusted." */
    public String describe() {
        return clientHeader
                        .map(
                                header -> "The client is the " + header.name()
                                        + " header, or without it the address. Something in front must refuse values that it does not know, or a caller can make up new ones.")
                        .orElse("The client is the caller's address.")
                + tierHeader
                        .map(header ->
                                " The tier is the " + header.name() + " header, which a layer that you trust must set"
                                        + (defaultTier.isEmpty()
                                                ? "."
                                                : "; without it, the tier is " + Words.quote(defaultTier) + "."))
                        .orElse("")
                + (trustedProxies.isEmpty()
                        ? " No proxy is trusted."
                        : " " + ForwardedFor.HEADER + " is believed from " + AddressRange.LIST.format(trustedProxies)
                                + ".");
    }
}
