package dev.ratelab.policy;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A threshold that is checked over each consecutive span of a run, as a monitor would. */
public record Alert(Settings settings) {
    public static final Param<Long> SPAN =
            Param.required("span", Kinds.LENGTH, "10s", Message.of("policy.fields.alertSpanHelp"));
    public static final Param<Double> REJECTED =
            Param.optional("rejected", Kinds.SHARE, Message.of("policy.fields.alertRejectedHelp"));
    public static final Param<Long> REQUESTS = Param.optional(
            "requests", new Kind.Count(0, InputLimits.COUNT), Message.of("policy.fields.alertRequestsHelp"));
    public static final Section SECTION = Section.of("alert", SPAN, REJECTED, REQUESTS)
            .checkedBy(settings -> {
                if (!settings.has(REJECTED) && !settings.has(REQUESTS)) {
                    throw new InputException("an alert needs \"rejected\", a percentage, or \"requests\", a count");
                }
            });

    public static Alert starter() {
        return new Alert(SECTION.starter().with(REJECTED, 0.1));
    }

    public long spanNanos() {
        return settings.get(SPAN);
    }

    public boolean fires(long attempts, long rejected) {
        return attempts > settings.find(REQUESTS).orElse(Long.MAX_VALUE)
                || (double) rejected / attempts > settings.find(REJECTED).orElse(1.0);
    }

    /** "over 10% rejected in 1 min". */
    public String describe() {
        return Stream.of(
                                settings.find(REJECTED).map(share -> "over " + settings.text(REJECTED) + " rejected"),
                                settings.find(REQUESTS).map(count -> "over " + Words.count(count, "request")))
                        .flatMap(Optional::stream)
                        .collect(Collectors.joining(" or "))
                + " in " + Durations.label(spanNanos());
    }
}
