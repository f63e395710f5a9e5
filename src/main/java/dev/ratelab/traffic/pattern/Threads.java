package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/** A JMeter thread group: threads that start one after another and each send a number of requests. */
public final class Threads extends TrafficPattern {
    public static final Param<Long> THREADS = Param.required(
            "threads", new Kind.Count(1, InputLimits.KEYS), "5", "traffic.pattern.fields.threadsThreadsHelp");
    public static final Param<Long> RAMP_UP =
            Param.required("rampUp", Kinds.DURATION, "5s", "traffic.pattern.fields.threadsRampUpHelp");
    public static final Param<Long> LOOPS = Param.optional(
            "loops", new Kind.Count(1, InputLimits.GENERATED_REQUESTS), "traffic.pattern.fields.threadsLoopsHelp");

    public Threads() {
        super(
                "threads",
                "traffic.pattern.fields.threadsTitle",
                "traffic.pattern.fields.threadsSummary",
                THREADS,
                RAMP_UP,
                Users.THINK,
                LOOPS,
                Users.THINKING);
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        return new Group(
                settings.get(THREADS).intValue(),
                settings.get(RAMP_UP),
                settings.find(LOOPS).orElse(Long.MAX_VALUE),
                Arrivals.ThinkTime.of(settings));
    }

    private record Group(int users, long rampUpNanos, long loops, Arrivals.ThinkTime think) implements Arrivals.Crowd {
        @Override
        public long loopsEndNanos(long replyNanos) {
            long loopNanos = Math.max(Durations.MILLISECOND, replyNanos + think.meanNanos());
            return ExactMath.plus(rampUpNanos, ExactMath.mulDiv(loops, loopNanos, 1));
        }

        @Override
        public long activeFrom(int user, long sent, long fromNanos) {
            return sent >= loops ? Durations.NEVER : Math.max(fromNanos, ExactMath.mulDiv(user, rampUpNanos, users));
        }
    }
}
