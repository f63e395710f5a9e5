package dev.ratelab.product.resilience4j;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;

class Resilience4jTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new Resilience4j();
    }

    @Override
    public String settings(Pick pick) {
        String period = pick.duration();
        return "'limitForPeriod': %s, 'limitRefreshPeriod': '%s', 'timeoutDuration': '%s'"
                .formatted(pick.amount(), period, pick.oneOf("0s", period, pick.extreme() ? "7ns" : pick.duration()));
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        long limit = spec.settings().get(Resilience4j.LIMIT_FOR_PERIOD);
        long period = spec.settings().get(Resilience4j.REFRESH_PERIOD);
        return new KeyModel() {
            private long created = -1;
            private long cycle;
            private long balance = limit;
            private double waitNanos;
            private long ahead;

            @Override
            public boolean hasRoom(long nowNanos, long cost) {
                created = created < 0 ? nowNanos : created;
                long current = (nowNanos - created) / period;
                balance = (long) Math.min((double) limit, balance + (double) (current - cycle) * limit);
                cycle = current;
                ahead = Math.max(0, -Math.floorDiv(balance - cost, limit));
                waitNanos = (double) ahead * period;
                return waitNanos < 4e18 && charged(nowNanos) <= spec.settings().get(Resilience4j.TIMEOUT);
            }

            private long charged(long nowNanos) {
                return ahead == 0 ? 0 : created + (cycle + ahead) * period - nowNanos;
            }

            @Override
            public long charge(long nowNanos, long cost) {
                balance -= cost;
                return charged(nowNanos);
            }
        };
    }
}
