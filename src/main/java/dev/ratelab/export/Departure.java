package dev.ratelab.export;

import java.util.Optional;

/**
 * A way in which a config decides differently from the policy that it was made from.
 *
 * @param reason a clause that can follow "because"
 */
public record Departure(String reason, When when) {
    /** The traffic on which it shows. */
    public enum When {
        ALWAYS,
        WITH_COSTS,
        WITH_IPV6,
        /** Where clients share an address or have several. */
        WITH_CLIENTS_UNLIKE_ADDRESSES,
        WITHOUT_CLIENT_HEADER,
        WITHOUT_TIER,
        /** On a request that falls within a rounding of an edge, or is spelt oddly. */
        RARELY
    }

    /** Empty where the note on how callers are told apart says as much, or where it hardly ever matters. */
    Optional<String> sentence() {
        Optional<String> where = switch (when) {
            case ALWAYS -> Optional.of("");
            case WITH_COSTS -> Optional.of(" for costs above 1");
            case WITH_IPV6 -> Optional.of(" for IPv6");
            case WITHOUT_CLIENT_HEADER -> Optional.of(" for requests without the client's header");
            case WITH_CLIENTS_UNLIKE_ADDRESSES, WITHOUT_TIER, RARELY -> Optional.empty();
        };
        return where.map(which -> "Differs" + which + " because " + reason + ".");
    }
}
