package dev.ratelab.format.config;

import java.util.Locale;

/** The request headers that stand for a client and a tier in a config. */
public final class Identity {
    public static final String CLIENT_HEADER = "X-Client-Id";
    public static final String TIER_HEADER = "X-Tier";

    private Identity() {}

    /** The variable that holds a header in nginx. */
    public static String nginx(String header) {
        return "$http_" + header.toLowerCase(Locale.ROOT).replace('-', '_');
    }
}
