package dev.ratelab.importing;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Match;

/** What the rules of both kinds of appsettings.json section share. */
public final class Endpoints {
    private Endpoints() {}

    public static Settings match(String method, String path) {
        Settings match = method.equals("*") ? Settings.NONE : Settings.NONE.withText(Match.METHOD, method);
        return path.equals("*") ? match : match.withText(Match.PATH, path).with(Match.LOOSE_PATH, true);
    }

    public static Spec<Algorithm> limiter(long limit, long windowNanos, ConfigLine line, Findings findings) {
        if (limit > 0) {
            return LimiterAlias.firstRequestWindow(Math.min(limit, InputLimits.COUNT), windowNanos);
        }
        findings.remark(line, "a limit of " + limit + " refuses everything, and is shown as a bucket that stays empty");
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
