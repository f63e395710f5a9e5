package dev.ratelab.model.net;

import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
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

    /** The client of a request. A key that looks like an address gets a prefix, so that it cannot use that address's count or exemption. */
    public static String client(String headerValue, String address) {
        String key = Address.looksLikeAddress(headerValue) ? "key:" + headerValue : headerValue;
        return key.isEmpty() ? address : key;
    }

    /** For example, "The client is the caller's address. No proxy is trusted." */
    public Message description() {
        Message client = clientHeader
                .map(header -> Message.of("model.identity.clientIsHeader", header.name()))
                .orElse(Message.of("model.identity.clientIsAddress"));
        String tierKey = defaultTier.isEmpty() ? "model.identity.tier" : "model.identity.tierWithDefault";
        Optional<Message> tier = tierHeader.map(header -> Message.of(tierKey, header.name(), Words.quote(defaultTier)));
        Message proxies = trustedProxies.isEmpty()
                ? Message.of("model.identity.noProxies")
                : Message.of("model.identity.proxies", ForwardedFor.HEADER, AddressRange.LIST.format(trustedProxies));
        return Message.sentences(List.of(client, tier.orElse(Message.NONE), proxies));
    }
}
