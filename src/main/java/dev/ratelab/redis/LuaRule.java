package dev.ratelab.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.redis.RedisCounter;
import dev.ratelab.product.redis.RedisLog;
import dev.ratelab.product.redis.RedisTokenBucket;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One rule as the script's table of numbers. Lua counts in doubles, so the script keeps time in microseconds, and a rule
 * whose numbers would not stay whole there is refused.
 *
 * @param kind the Lua function that decides it, and the file that holds that
 * @param lasting whether its keys can never expire
 */
record LuaRule(String kind, Map<String, Object> fields, boolean lasting) {
    private static final long MICROSECOND = 1000;
    private static final long LARGEST = 1L << 52;

    /** Added to a Unix time, this still stays below 2^53 microseconds. */
    private static final long LONGEST_REFILL_NANOS = 10 * InputLimits.SIMULATED_NANOS;

    static LuaRule of(Rule rule, long startEpochNanos) {
        if (rule.refund() != Rule.Refund.NONE) {
            throw new InputException("a refund depends on the response, and the one script runs before there is one");
        }
        if (rule.lendsPermits()) {
            throw new InputException(
                    "a concurrency rule must get its permits back, and a server that died would keep them");
        }
        LuaRule lua = limiter(rule.limiter().type(), rule.limiter().settings(), startEpochNanos);
        if (!rule.limiter().type().weighsCost()) {
            lua.with("cost", 1);
        } else {
            rule.settings().find(Rule.COST).ifPresent(cost -> lua.with("cost", cost));
        }
        return lua.flag("dry_run", rule.dryRun());
    }

    private static LuaRule limiter(Algorithm type, Settings settings, long startEpochNanos) {
        if (type instanceof FixedWindow) {
            LuaRule lua = windowed("fixed_window", settings)
                    .flag("first_request", settings.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.FIRST_REQUEST);
            settings.find(FixedWindow.BLOCK).ifPresent(block -> lua.with("block", micros(block)));
            return lua;
        } else if (type instanceof SlidingLog) {
            return windowed("sliding_log", settings);
        } else if (type instanceof SlidingSegments) {
            return windowed("sliding_log", settings).with("segments", settings.get(SlidingSegments.SEGMENTS));
        } else if (type instanceof SlidingCounter) {
            return windowed("sliding_counter", settings);
        } else if (type instanceof Gcra) {
            return bucket(settings.get(Gcra.BURST), settings.get(Gcra.RATE), false);
        } else if (type instanceof LeakyBucket) {
            return bucket(settings.get(LeakyBucket.CAPACITY), settings.get(LeakyBucket.RATE), false)
                    .flag("queues", settings.get(LeakyBucket.MODE) == LeakyBucket.Mode.QUEUE);
        } else if (type instanceof TokenBucket) {
            return tokens(settings, startEpochNanos);
        } else if (type instanceof RedisCounter) {
            // Redis keeps a key through the millisecond of its deadline.
            return windowed("fixed_window", settings.with(Algorithm.COUNT_REJECTED, true))
                    .with("window", micros(settings.get(Algorithm.WINDOW) + Durations.MILLISECOND))
                    .flag("first_request", true)
                    .with("tick", micros(Durations.MILLISECOND));
        } else if (type instanceof RedisLog) {
            return windowed("sliding_log", settings.with(Algorithm.COUNT_REJECTED, true))
                    .with("tick", micros(Durations.MILLISECOND));
        } else if (type instanceof RedisTokenBucket) {
            return named("float_bucket", false)
                    .with("limit", settings.get(TokenBucket.CAPACITY))
                    .with("per_second", settings.get(RedisTokenBucket.REFILL_PER_SECOND))
                    .with("ttl_ms", settings.get(RedisTokenBucket.TTL) / Durations.MILLISECOND);
        }
        throw new InputException(type.title() + " keeps its state in one process; use a window, a bucket or gcra");
    }

    private static LuaRule named(String kind, boolean lasting) {
        return new LuaRule(kind, new LinkedHashMap<>(), lasting).with("kind", kind);
    }

    private static LuaRule windowed(String kind, Settings settings) {
        return named(kind, false)
                .with("limit", settings.get(Algorithm.LIMIT))
                .with("window", micros(settings.get(Algorithm.WINDOW)))
                .flag("count_rejected", settings.get(Algorithm.COUNT_REJECTED));
    }

    private static LuaRule tokens(Settings settings, long startEpochNanos) {
        long capacity = settings.get(TokenBucket.CAPACITY);
        long initial = settings.find(TokenBucket.INITIAL).orElse(capacity);
        Rate refill = settings.get(TokenBucket.REFILL);
        if (settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH) {
            LuaRule lua = bucket(capacity, refill, initial != capacity);
            return initial == capacity ? lua : lua.with("initial", initial);
        }
        checkRefill(capacity, refill);
        BigInteger parts = BigInteger.TEN.pow(refill.count().scale());
        exact(parts.multiply(BigInteger.valueOf(Math.max(capacity, initial))));
        LuaRule lua = named("interval_bucket", initial != capacity || !settings.has(TokenBucket.FIRST_REFILL))
                .with("limit", capacity)
                .with("initial", initial)
                .with("parts_per_token", parts)
                .with("batch_parts", exact(refill.count().unscaledValue()))
                .with("period", micros(refill.periodNanos()));
        settings.find(TokenBucket.FIRST_REFILL)
                .ifPresent(nanos -> lua.with("first_refill", micros(startEpochNanos + nanos)));
        return lua;
    }

    private static LuaRule bucket(long capacity, Rate rate, boolean lasting) {
        checkRefill(capacity, rate);
        BigInteger count = BigInteger.valueOf(rate.fraction().count()).multiply(BigInteger.valueOf(MICROSECOND));
        BigInteger period = BigInteger.valueOf(rate.fraction().nanos());
        BigInteger common = count.gcd(period);
        return named("bucket", lasting)
                .with("limit", capacity)
                .with("count", exact(count.divide(common)))
                .with("period", exact(period.divide(common)));
    }

    private static void checkRefill(long capacity, Rate rate) {
        if (capacity / rate.perNano() > LONGEST_REFILL_NANOS) {
            throw new InputException(
                    "the bucket takes over 100 years to refill, which is more than the script can count exactly");
        }
    }

    private static long exact(BigInteger number) {
        if (number.compareTo(BigInteger.valueOf(LARGEST)) > 0) {
            throw new InputException("the rate has more digits than the script can count exactly; round it");
        }
        return number.longValue();
    }

    private static long micros(long nanos) {
        if (nanos % MICROSECOND != 0) {
            throw new InputException("times must be whole microseconds, which is all that Redis's clock counts");
        }
        return nanos / MICROSECOND;
    }

    private LuaRule with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    private LuaRule flag(String name, boolean set) {
        return set ? with(name, true) : this;
    }

    String table() {
        return fields.entrySet().stream()
                .map(field -> field.getKey() + " = " + field.getValue())
                .collect(Collectors.joining(", ", "{", "}"));
    }
}
