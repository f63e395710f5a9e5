package dev.ratelab.limiter;

import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The textbook limiters in arbitrary precision. */
public final class TextbookModels {
    private TextbookModels() {}

    public static KeyModel of(Spec<Algorithm> spec, long startEpochNanos) {
        Settings settings = spec.settings();
        return switch (spec.type().type()) {
            case "fixed-window" -> new Window(settings, startEpochNanos);
            case "sliding-log", "sliding-counter", "sliding-segments" -> new History(spec, startEpochNanos);
            case "token-bucket" -> new Tokens(settings);
            case "leaky-bucket" -> new Level(settings);
            case "gcra" -> new ArrivalTime(settings);
            case "concurrency" -> new InUse(settings.get(Concurrency.PERMITS));
            default -> throw new IllegalArgumentException(spec.type().type());
        };
    }

    private static BigDecimal big(long number) {
        return BigDecimal.valueOf(number);
    }

    private static BigDecimal floor(BigDecimal top, long bottom) {
        return top.divide(big(bottom), 0, RoundingMode.FLOOR);
    }

    private static final class Window implements KeyModel {
        private final Settings settings;
        private final long startEpochNanos;
        private final List<Long> chargeTimes = new ArrayList<>();
        private long endNanos;
        private long used;
        private boolean blocked;

        Window(Settings settings, long startEpochNanos) {
            this.settings = settings;
            this.startEpochNanos = startEpochNanos;
        }

        @Override
        public boolean hasRoom(long nowNanos, long cost) {
            if (nowNanos >= endNanos) {
                used = 0;
                blocked = false;
                chargeTimes.clear();
            }
            return !blocked && used + cost <= settings.get(Algorithm.LIMIT);
        }

        @Override
        public long charge(long nowNanos, long cost) {
            long window = settings.get(Algorithm.WINDOW);
            if (nowNanos >= endNanos) {
                endNanos = settings.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK
                        ? ((startEpochNanos + nowNanos) / window + 1) * window - startEpochNanos
                        : nowNanos + window;
            }
            used += cost;
            chargeTimes.add(nowNanos);
            return 0;
        }

        @Override
        public void refuse(long nowNanos, long cost, boolean hadRoom) {
            if (settings.get(Algorithm.COUNT_REJECTED)) {
                charge(nowNanos, cost);
            }
            if (settings.has(FixedWindow.BLOCK) && !hadRoom && !blocked) {
                blocked = true;
                endNanos = nowNanos + settings.get(FixedWindow.BLOCK);
            }
        }

        @Override
        public void refund(long nowNanos, long cost, long chargedNanos) {
            if (nowNanos < endNanos && chargeTimes.contains(chargedNanos)) {
                used -= cost;
            }
        }
    }

    /** Remembers every request for ever, and adds up those that the algorithm counts. */
    private static final class History implements KeyModel {
        private record Counted(BigDecimal epochNanos, long cost) {}

        private final Spec<Algorithm> spec;
        private final long startEpochNanos;
        private final long window;
        private final List<Counted> history = new ArrayList<>();

        History(Spec<Algorithm> spec, long startEpochNanos) {
            this.spec = spec;
            this.startEpochNanos = startEpochNanos;
            window = spec.settings().get(Algorithm.WINDOW);
        }

        private long sum(Predicate<BigDecimal> counts) {
            return history.stream()
                    .filter(each -> counts.test(each.epochNanos()))
                    .mapToLong(Counted::cost)
                    .sum();
        }

        private long segmentsBetween(BigDecimal then, BigDecimal now, long segments) {
            return floor(now.multiply(big(segments)), window)
                    .subtract(floor(then.multiply(big(segments)), window))
                    .min(big(segments + 1))
                    .longValue();
        }

        private long counted(BigDecimal now) {
            if (spec.type() instanceof SlidingLog) {
                return sum(then -> now.subtract(then).longValue() < window);
            }
            if (spec.type() instanceof SlidingSegments) {
                long segments = spec.settings().get(SlidingSegments.SEGMENTS);
                return sum(then -> segmentsBetween(then, now, segments) < segments);
            }
            BigDecimal covered = big(window - now.longValue() % window);
            long previous = sum(then -> segmentsBetween(then, now, 1) == 1);
            return floor(big(previous).multiply(covered), window).longValue()
                    + sum(then -> segmentsBetween(then, now, 1) == 0);
        }

        @Override
        public boolean hasRoom(long nowNanos, long cost) {
            return counted(big(startEpochNanos + nowNanos)) + cost
                    <= spec.settings().get(Algorithm.LIMIT);
        }

        @Override
        public long charge(long nowNanos, long cost) {
            history.add(new Counted(big(startEpochNanos + nowNanos), cost));
            return 0;
        }

        @Override
        public void refuse(long nowNanos, long cost, boolean hadRoom) {
            if (spec.settings().get(Algorithm.COUNT_REJECTED)) {
                charge(nowNanos, cost);
            }
        }
    }

    /** Amounts are multiplied by the period, which makes a smooth refill exact. */
    private static final class Tokens implements KeyModel {
        private final Settings settings;
        private final Rate refill;
        private final BigDecimal capacity;
        private BigDecimal tokens;
        private long firstNanos = -1;
        private long lastNanos;

        Tokens(Settings settings) {
            this.settings = settings;
            refill = settings.get(TokenBucket.REFILL);
            capacity = scaled(settings.get(TokenBucket.CAPACITY));
            tokens = settings.find(TokenBucket.INITIAL).map(this::scaled).orElse(capacity);
        }

        private BigDecimal scaled(long amount) {
            return big(amount).multiply(big(refill.periodNanos()));
        }

        private long refillsUpTo(long nanos) {
            long due = settings.find(TokenBucket.FIRST_REFILL).orElse(firstNanos + refill.periodNanos());
            return Math.max(0, Math.floorDiv(nanos - due, refill.periodNanos()) + 1);
        }

        @Override
        public boolean hasRoom(long nowNanos, long cost) {
            if (firstNanos < 0) {
                firstNanos = nowNanos;
                lastNanos = nowNanos;
            }
            BigDecimal elapsed = settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH
                    ? big(nowNanos - lastNanos)
                    : scaled(refillsUpTo(nowNanos) - refillsUpTo(lastNanos));
            tokens = tokens.max(tokens.add(elapsed.multiply(refill.count())).min(capacity));
            lastNanos = nowNanos;
            return tokens.compareTo(scaled(cost)) >= 0;
        }

        @Override
        public long charge(long nowNanos, long cost) {
            tokens = tokens.subtract(scaled(cost));
            return 0;
        }
    }

    /** The level is multiplied by the period. */
    private static final class Level implements KeyModel {
        private final Settings settings;
        private final Rate rate;
        private BigDecimal level = BigDecimal.ZERO;
        private long lastNanos;

        Level(Settings settings) {
            this.settings = settings;
            rate = settings.get(LeakyBucket.RATE);
        }

        @Override
        public boolean hasRoom(long nowNanos, long cost) {
            level = level.subtract(big(nowNanos - lastNanos).multiply(rate.count()))
                    .max(BigDecimal.ZERO);
            lastNanos = nowNanos;
            return level.compareTo(
                            big(settings.get(LeakyBucket.CAPACITY) - cost).multiply(big(rate.periodNanos())))
                    <= 0;
        }

        @Override
        public long charge(long nowNanos, long cost) {
            long waitNanos = level.divide(rate.count(), 0, RoundingMode.CEILING).longValue();
            level = level.add(big(cost).multiply(big(rate.periodNanos())));
            return settings.get(LeakyBucket.MODE) == LeakyBucket.Mode.QUEUE ? waitNanos : 0;
        }
    }

    /** Times are multiplied by the rate's count. */
    private static final class ArrivalTime implements KeyModel {
        private final Rate rate;
        private final long burst;
        private BigDecimal due = BigDecimal.ZERO;

        ArrivalTime(Settings settings) {
            rate = settings.get(Gcra.RATE);
            burst = settings.get(Gcra.BURST);
        }

        private BigDecimal dueAfter(long nowNanos, long cost) {
            return due.max(big(nowNanos).multiply(rate.count())).add(big(cost).multiply(big(rate.periodNanos())));
        }

        @Override
        public boolean hasRoom(long nowNanos, long cost) {
            BigDecimal ahead = dueAfter(nowNanos, cost).subtract(big(nowNanos).multiply(rate.count()));
            return ahead.compareTo(big(burst).multiply(big(rate.periodNanos()))) <= 0;
        }

        @Override
        public long charge(long nowNanos, long cost) {
            due = dueAfter(nowNanos, cost);
            return 0;
        }
    }

    /** Permits, which come back through {@link #refund}. The queue belongs to the model of a whole policy. */
    private static final class InUse implements KeyModel {
        private long free;

        InUse(long limit) {
            free = limit;
        }

        @Override
        public boolean hasRoom(long nowNanos, long cost) {
            return cost <= free;
        }

        @Override
        public long charge(long nowNanos, long cost) {
            free -= cost;
            return 0;
        }

        @Override
        public void refund(long nowNanos, long cost, long chargedNanos) {
            free += cost;
        }
    }
}
