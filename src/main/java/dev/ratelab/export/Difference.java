package dev.ratelab.export;

import dev.ratelab.text.Message;
import java.util.Optional;

/**
 * One way in which a config decides differently from the policy that it was made from.
 *
 * @param cause one or more whole sentences
 */
public record Difference(Message cause, When when) {
    /** The traffic on which a difference shows. */
    public enum When {
        ALWAYS,
        WITH_COSTS,
        WITH_IPV6,
        /** Where clients share an address, or one client has several. */
        WITH_CLIENTS_UNLIKE_ADDRESSES,
        WITHOUT_CLIENT_HEADER,
        WITHOUT_TIER,
        /** On a request that is within a rounding error of an edge, or whose path is spelt in an unusual way. */
        RARELY
    }

    /** Empty if the difference is rare, or if the note on how callers are told apart already covers it. */
    Optional<Message> remark() {
        return switch (when) {
            case ALWAYS -> Optional.of(Message.of("export.difference.always", cause));
            case WITH_COSTS -> Optional.of(Message.of("export.difference.withCosts", cause));
            case WITH_IPV6 -> Optional.of(Message.of("export.difference.withIpv6", cause));
            case WITHOUT_CLIENT_HEADER -> Optional.of(Message.of("export.difference.withoutClientHeader", cause));
            case WITH_CLIENTS_UNLIKE_ADDRESSES, WITHOUT_TIER, RARELY -> Optional.empty();
        };
    }
}
