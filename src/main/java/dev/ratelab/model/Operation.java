package dev.ratelab.model;

import dev.ratelab.model.net.RequestPaths;
import java.util.Locale;

/** What a request asks for, and the status that the route answers if it is reached. The path is normalised. */
public record Operation(String method, String path, int status) {
    public static final Operation DEFAULT = new Operation("GET", "/", 200);

    public Operation {
        method = method.toUpperCase(Locale.ROOT);
        path = RequestPaths.normalise(path);
    }
}
