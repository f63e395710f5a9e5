package dev.ratelab.format.export;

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
        /** On a request that falls within a rounding of an edge, or is spelt oddly. */
        RARELY
    }

    String sentence() {
        String where = switch (when) {
            case WITH_COSTS -> " for costs above 1";
            case WITH_IPV6 -> " for IPv6";
            case ALWAYS, RARELY -> "";
        };
        return "Differs" + where + " because " + reason + ".";
    }
}
