package dev.ratelab.importing;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Match;
import dev.ratelab.text.Message;
import java.util.List;

/** What the importers of .NET's appsettings.json share. Each of its rules is an endpoint, a limit and a period. */
public final class AppSettings {
    private AppSettings() {}

    /** The format of a file that has one of these sections. */
    public static Importer.About about(String... sections) {
        return new Importer.About(
                Message.verbatim("appsettings.json"), Importer.Syntax.JSON, "appsettings.*\\.json", List.of(sections));
    }

    /** A star for the method or the path matches every request. */
    public static Settings match(String method, String path) {
        Settings match = method.equals("*") ? Settings.NONE : Settings.NONE.withText(Match.METHOD, method);
        return path.equals("*") ? match : match.withText(Match.PATH, path).with(Match.LOOSE_PATH, true);
    }

    /** A fixed window that starts at a key's first request. */
    public static Spec<Algorithm> limiter(long limit, long windowNanos, ConfigLine line) {
        if (limit > 0) {
            return LimiterAlias.firstRequestWindow(Math.min(limit, InputLimits.COUNT), windowNanos);
        }
        line.note("importing.notes.refusesEverything", limit);
        return new Spec<>(
                new TokenBucket(),
                Settings.NONE
                        .with(TokenBucket.CAPACITY, 1L)
                        .with(TokenBucket.INITIAL, 0L)
                        .with(TokenBucket.REFILL, Rate.of(1, windowNanos))
                        .with(TokenBucket.REFILL_MODE, TokenBucket.RefillMode.INTERVAL)
                        .with(TokenBucket.FIRST_REFILL, InputLimits.SIMULATED_NANOS));
    }
}
