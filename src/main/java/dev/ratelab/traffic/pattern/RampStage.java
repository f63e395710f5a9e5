package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A straight climb or fall to a target, written "30s to 10/s" or "30s to 20". */
public record RampStage(long lengthNanos, double target, String targetText) {
    /** Stages whose targets are rates, held per nanosecond. */
    static final Kind<List<RampStage>> OF_RATES = kind(
            "10/s",
            text -> text.matches("0+(\\.0*)?\\s*(/.*)?") ? 0 : Rate.parse(text).perNano());

    static final Kind<List<RampStage>> OF_USERS =
            kind("20", text -> new Kind.Count(0, InputLimits.KEYS).parse(text).doubleValue());

    private static Kind<List<RampStage>> kind(String example, ToDoubleFunction<String> target) {
        return new Kind.ListOf<>(new Kind.Text<>(Message.of("traffic.pattern.stagesSyntax", example), text -> {
            String[] parts = text.strip().split(" to ", 2);
            InputException.check(parts.length == 2, "traffic.pattern.badStage", Words.quote(text), example);
            return new RampStage(Durations.parse(parts[0]), target.applyAsDouble(parts[1].strip()), parts[1].strip());
        }));
    }

    static void checkLength(List<RampStage> stages) {
        double totalNanos = stages.stream().mapToDouble(RampStage::lengthNanos).sum();
        boolean fits = totalNanos > 0 && totalNanos <= InputLimits.SIMULATED_NANOS;
        InputException.check(fits, "traffic.pattern.stagesLength");
    }

    @Override
    public String toString() {
        return Durations.format(lengthNanos) + " to " + targetText;
    }
}
