package dev.ratelab.analysis.tune.study;

import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a setting must achieve, in its users' terms. */
public record Goals(Settings settings) {
    private static final Kind<Long> COUNT = new Kind.Count(0, InputLimits.COUNT);

    public static final Param<Double> REJECTED =
            Param.optional("rejected", Kinds.SHARE, Message.of("analysis.tune.fields.goalsRejectedHelp"));
    public static final Param<Double> LEGITIMATE_REJECTED = Param.optional(
            "legitimateRejected", Kinds.SHARE, Message.of("analysis.tune.fields.goalsLegitimateRejectedHelp"));
    public static final Param<Long> CLIENTS_AFFECTED =
            Param.optional("clientsAffected", COUNT, Message.of("analysis.tune.fields.goalsClientsAffectedHelp"));
    public static final Param<Double> ABUSE_ADMITTED =
            Param.optional("abuseAdmitted", Kinds.SHARE, Message.of("analysis.tune.fields.goalsAbuseAdmittedHelp"));
    public static final Param<List<String>> PROTECT = Param.optional(
            "protect",
            new Kind.Several<>(new Kind.Phrase<>(Message.of("analysis.tune.fields.tiersSyntax"), String::strip)),
            Message.of("analysis.tune.fields.goalsProtectHelp"));
    public static final Param<Long> PEAK =
            Param.optional("peak", COUNT, Message.of("analysis.tune.fields.goalsPeakHelp"));
    public static final Param<Rate> BACKEND_RATE =
            Param.optional("backendRate", Kinds.RATE, Message.of("analysis.tune.fields.goalsBackendRateHelp"));
    public static final Param<Long> WAIT_P99 =
            Param.optional("waitP99", Kinds.OFFSET, Message.of("analysis.tune.fields.goalsWaitP99Help"));
    public static final Param<Long> WAIT =
            Param.optional("wait", Kinds.OFFSET, Message.of("analysis.tune.fields.goalsWaitHelp"));
    public static final Param<Long> BACKEND_P99 =
            Param.optional("backendP99", Kinds.OFFSET, Message.of("analysis.tune.fields.goalsBackendP99Help"));
    public static final Param<Long> HORIZON = Param.withDefault(
            "horizon", Kinds.LENGTH, Durations.MINUTE, Message.of("analysis.tune.fields.goalsHorizonHelp"));

    /** With the goal that stands in when none is given. */
    public Goals orDefault() {
        return new Goals(settings.with(LEGITIMATE_REJECTED, 0.01));
    }

    public static Param<?> param(Measure measure) {
        return switch (measure) {
            case REJECTED -> REJECTED;
            case LEGITIMATE_REJECTED -> LEGITIMATE_REJECTED;
            case CLIENTS_AFFECTED -> CLIENTS_AFFECTED;
            case ABUSE_ADMITTED -> ABUSE_ADMITTED;
            case PROTECTED_REJECTED -> PROTECT;
            case PEAK -> PEAK;
            case BACKEND_RATE -> BACKEND_RATE;
            case WAIT_P99 -> WAIT_P99;
            case WAIT_MAX -> WAIT;
            case BACKEND_P99 -> BACKEND_P99;
        };
    }

    /** The measures that have a goal. */
    public List<Measure> measures() {
        return Stream.of(Measure.values())
                .filter(measure -> settings.has(param(measure)))
                .toList();
    }

    /** The most that a measure may be. */
    public double most(Measure measure) {
        Object value = settings.given().get(param(measure).name());
        if (value instanceof Rate rate) {
            return rate.count().doubleValue();
        }
        return value instanceof Number number ? number.doubleValue() : value == null ? Double.POSITIVE_INFINITY : 0;
    }

    /** A goal that was not measured is not met. */
    public boolean meets(Trial trial, Measure measure) {
        return !settings.has(param(measure)) || trial.value(measure) <= most(measure);
    }

    public boolean metBy(Trial trial) {
        return !trial.locksOut() && missed(trial).isEmpty();
    }

    public List<Measure> missed(Trial trial) {
        return Stream.of(Measure.values())
                .filter(measure -> !meets(trial, measure))
                .toList();
    }

    private Stream<Measure> exceeded(double[] values) {
        return Stream.of(Measure.values()).filter(measure -> values[measure.ordinal()] > most(measure));
    }

    /** Whether one of a {@link Trial}'s values is measured and is above its goal. */
    public boolean exceededBy(double[] values) {
        return exceeded(values).findAny().isPresent();
    }

    /** The same, of the goals that more losses would not help with. */
    public boolean losesTooMuch(double[] values) {
        return exceeded(values).anyMatch(measure -> measure != Measure.ABUSE_ADMITTED);
    }

    /** The goals that a trial on a part of the traffic has figures for. The part may hold no abuse, for example. */
    public Goals measuredBy(Trial trial) {
        Settings kept = settings;
        for (Measure measure : measures()) {
            kept = trial.has(measure) ? kept : kept.without(param(measure));
        }
        return new Goals(kept);
    }

    public List<String> protectedTiers() {
        return settings.find(PROTECT).orElse(List.of());
    }

    /** The period over which what reaches the backend is added up. */
    public long backendSpanNanos() {
        return settings.find(BACKEND_RATE).map(Rate::periodNanos).orElse(Durations.SECOND);
    }

    /** "at most 1% of legitimate requests rejected". */
    public String describe(Measure measure) {
        return measure == Measure.PROTECTED_REJECTED
                ? "no request rejected in tier " + String.join(" or ", protectedTiers())
                : measure.phrase("at most " + settings.text(param(measure)));
    }

    public String describe() {
        return measures().stream().map(this::describe).collect(Collectors.joining("; "));
    }

    /** The burst plus the horizon at the steady rate: the lower, the tighter. */
    public double allowance(Spec<Algorithm> limiter) {
        return limiter.type().gauge(limiter.settings()).full()
                + limiter.type()
                        .stated(limiter.settings())
                        .map(rate -> rate.count().doubleValue() * settings.get(HORIZON) / rate.periodNanos())
                        .orElse(0.0);
    }

    public String tightestMeans() {
        return "Tightest means the smallest burst plus " + Durations.label(settings.get(HORIZON))
                + " at the steady rate.";
    }
}
