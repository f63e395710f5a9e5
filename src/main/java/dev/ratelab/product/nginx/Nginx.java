package dev.ratelab.product.nginx;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import java.math.BigInteger;
import java.util.OptionalLong;

/**
 * nginx's {@code limit_req}. It is a leaky bucket that does not count the request in hand, so {@code burst=11} takes 12
 * at once, and it works in thousandths of a request a second, so {@code 10r/m} is one per 6,025 ms.
 */
public final class Nginx extends Algorithm {
    public static final Param<Rate> RATE =
            Param.required("rate", new Kind.RequestRate(true), "1r/s", "product.nginx.limiter.rateHelp");
    public static final Param<Long> BURST =
            Param.withDefault("burst", new Kind.Count(0, InputLimits.COST), 0L, "product.nginx.limiter.burstHelp");
    public static final Param<Long> DELAY =
            Param.withDefault("delay", new Kind.Count(0, InputLimits.COST), 0L, "product.nginx.limiter.delayHelp");
    public static final Param<Boolean> NODELAY =
            Param.withDefault("nodelay", Kinds.FLAG, false, "product.nginx.limiter.nodelayHelp");

    public Nginx() {
        super("nginx", "product.nginx.limiter.title", "product.nginx.limiter.summary", RATE, BURST, DELAY, NODELAY);
    }

    @Override
    public Message caveat() {
        return Message.of("product.nginx.limiter.caveat");
    }

    @Override
    public Settings starter() {
        return super.starter().with(BURST, 9L);
    }

    @Override
    public void check(Settings settings) {
        if (settings.get(NODELAY) && settings.get(DELAY) > 0) {
            throw InputException.of("product.nginx.limiter.delayAndNodelay");
        }
        if (settings.get(BURST) * 1000.0 / thousandthsPerSecond(settings.get(RATE)) * Durations.SECOND
                > InputLimits.SIMULATED_NANOS) {
            throw InputException.of("product.nginx.limiter.burstDrainsTooLong");
        }
    }

    /** The rate as nginx holds it, which rounds one per minute down. */
    public static long thousandthsPerSecond(Rate rate) {
        return rate.count().longValueExact() * 1000 / (rate.periodNanos() / Durations.SECOND);
    }

    @Override
    public boolean weighsCost() {
        return false;
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.level"), settings.get(BURST) + 1);
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = settings.get(RATE);
        boolean rounded = rate.periodNanos() == Durations.MINUTE && rate.count().longValue() % 3 != 0;
        boolean paces = !settings.get(NODELAY) && settings.get(DELAY) < settings.get(BURST);
        return new Shape.Bucket(
                settings.get(BURST) + 1, rate, rounded ? Shape.Fit.ROUGH : Shape.Fit.MILLISECONDS, paces);
    }

    @Override
    public OptionalLong losslessGapNanos(Settings settings) {
        BigInteger perSecond = BigInteger.valueOf(thousandthsPerSecond(settings.get(RATE)));
        return OptionalLong.of(
                Durations.SECOND / perSecond.gcd(BigInteger.valueOf(1000)).longValue());
    }

    /** nginx takes only whole requests per second or per minute. */
    @Override
    public Settings shareOfNode(Settings settings, int nodes) {
        Rate rate = settings.get(RATE);
        long count = rate.count().longValueExact();
        long perMinute = count * (Durations.MINUTE / rate.periodNanos());
        Rate share = count % nodes == 0
                ? Rate.of(count / nodes, rate.periodNanos())
                : Rate.of(ExactMath.mulDivUp(perMinute, 1, nodes), Durations.MINUTE);
        return Algorithm.divided(Algorithm.divided(settings, BURST, nodes), DELAY, nodes)
                .with(RATE, share);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new NginxZone(shape(settings), settings, context);
    }
}
