package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** The arithmetic behind one rule's answer, a step to a line. */
public final class Calculation {
    /** A quantity and its value, both as they are shown. */
    public record Step(Message quantity, Message amount) {
        /** @deprecated Pass messages. */
        @Deprecated
        public Step(String label, String value) {
            this(Message.verbatim(label), Message.verbatim(value));
        }

        /** @deprecated Use {@link #quantity}. */
        @Deprecated
        public String label() {
            return quantity.text();
        }

        /** @deprecated Use {@link #amount}. */
        @Deprecated
        public String value() {
            return amount.text();
        }
    }

    private final List<Step> steps = new ArrayList<>();
    private final OptionalLong previousNanos;
    private String shortage = "no room";
    private String holdUp = "it waits for those ahead to drain";

    /** Starts a working, given when the key's last request came. Most limiters do not store that. */
    public Calculation(OptionalLong previousNanos) {
        this.previousNanos = previousNanos;
    }

    public OptionalLong previousNanos() {
        return previousNanos;
    }

    public Calculation add(String label, String value) {
        steps.add(new Step(label, value));
        return this;
    }

    public Calculation add(String label, long count) {
        return add(label, Numbers.grouped(count));
    }

    public Calculation add(String label, double amount) {
        return add(label, amount(amount));
    }

    public Calculation addTime(String label, long nanos) {
        return add(label, Durations.label(nanos));
    }

    /** The last step of a limiter that adds the cost to a total and compares it with a limit. */
    public Calculation addTotal(double total, long cost, String boundName, long bound, boolean fits) {
        return add("+ this request", cost)
                .add(
                        "= against the " + boundName,
                        amount(total + cost) + (fits ? " ≤ " : " > ") + Numbers.grouped(bound));
    }

    /** Names what is lacking when there is no room. */
    public void lacking(String what) {
        shortage = what;
    }

    /** Says why a request that passes is not served at once. */
    public void waitingFor(String why) {
        holdUp = why;
    }

    public Message delayReason() {
        return Message.verbatim(holdUp);
    }

    public Message rejectionReason() {
        return Message.verbatim(shortage);
    }

    /** @deprecated Use {@link #delayReason}. */
    @Deprecated
    public String holdUp() {
        return holdUp;
    }

    public List<Step> steps() {
        return List.copyOf(steps);
    }

    /** @deprecated Use {@link #rejectionReason}. */
    @Deprecated
    public String shortage() {
        return shortage;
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
