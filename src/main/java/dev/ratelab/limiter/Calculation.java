package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** The arithmetic behind one rule's verdict, one step to a line. */
public final class Calculation {
    /** A quantity and its amount, both as they are shown. */
    public record Step(Message quantity, Message amount) {}

    private final List<Step> steps = new ArrayList<>();
    private final OptionalLong previousNanos;
    private Message rejectionReason = Message.of("limiter.reason.noRoom");
    private Message delayReason = Message.of("limiter.reason.waitsToDrain");

    /** The caller says when the key's last request came, because most limiters do not store that. */
    public Calculation(OptionalLong previousNanos) {
        this.previousNanos = previousNanos;
    }

    OptionalLong previousNanos() {
        return previousNanos;
    }

    public Calculation add(Message quantity, Message amount) {
        steps.add(new Step(quantity, amount));
        return this;
    }

    public Calculation add(Message quantity, long count) {
        return add(quantity, Message.verbatim(Numbers.grouped(count)));
    }

    public Calculation add(Message quantity, double amount) {
        return add(quantity, Message.verbatim(amount(amount)));
    }

    public Calculation addTime(Message quantity, long nanos) {
        return add(quantity, Message.verbatim(Durations.label(nanos)));
    }

    /** A step such as "11 > 10". */
    public Calculation addComparison(Message quantity, String amount, boolean fits, String bound) {
        return add(quantity, Message.verbatim(amount + (fits ? " ≤ " : " > ") + bound));
    }

    /** The last steps of a limiter that adds the cost to a count and compares that with a limit. */
    public Calculation addTotal(long count, long cost, long limit, boolean fits) {
        return add(Message.of("limiter.step.plusThisRequest"), cost)
                .addComparison(
                        Message.of("limiter.step.againstLimit"),
                        Numbers.grouped(count + cost),
                        fits,
                        Numbers.grouped(limit));
    }

    /** What a refill has added to a bucket since the key's last request. */
    public Calculation addRefill(double tokensBefore, Message refill, double tokens) {
        return add(Message.of("limiter.step.tokensAfterLast"), tokensBefore).add(refill, tokens - tokensBefore);
    }

    /** The last steps of every token bucket. */
    public Calculation addTokens(double tokens, long cost) {
        // A sum of doubles can fall short by less than any decimals would show, and must not then look like enough.
        double shown = tokens < cost ? Math.min(tokens, cost - 1e-12) : tokens;
        return add(Message.of("limiter.step.tokensNow"), shown)
                .add(Message.of("limiter.step.needed"), cost)
                .rejectedBecause(Message.of("limiter.reason.noTokens"));
    }

    /** Says what is lacking if the request has no room. */
    public Calculation rejectedBecause(Message reason) {
        rejectionReason = reason;
        return this;
    }

    /** Says why the request is not served at once, if it passes with a wait. */
    public Calculation delayedBecause(Message reason) {
        delayReason = reason;
        return this;
    }

    public List<Step> steps() {
        return List.copyOf(steps);
    }

    public Message rejectionReason() {
        return rejectionReason;
    }

    public Message delayReason() {
        return delayReason;
    }

    /** Three decimals, or more where three would make a fraction look whole and so contradict the verdict. */
    public static String amount(double amount) {
        int decimals = 3;
        while (decimals < 12
                && amount != Math.rint(amount)
                && Math.abs(amount - Math.rint(amount)) < Math.pow(10, -decimals)) {
            decimals++;
        }
        return Numbers.rounded(amount, decimals);
    }
}
