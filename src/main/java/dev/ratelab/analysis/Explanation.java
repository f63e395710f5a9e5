package dev.ratelab.analysis;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Outcome;
import dev.ratelab.policy.Headers;
import dev.ratelab.sim.Reply;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Why one policy decided one attempt as it did.
 *
 * @param verdict as {@link Outcome} describes it
 * @param reason what decided it, in a few words
 * @param waitNanos for a rejection, the true wait; otherwise 0
 */
public record Explanation(
        String policy,
        Request request,
        long verdict,
        String reason,
        List<RuleWorking> rules,
        long waitNanos,
        List<Headers.Header> headers,
        Reply reply) {
    /** The attempt itself. The node is empty unless the policy's stores are local. */
    public record Request(
            int id,
            int attempt,
            int ordinal,
            long timeNanos,
            int client,
            String clientName,
            Operation call,
            int cost,
            OptionalInt node,
            boolean openLoop) {
        public String title() {
            return "Request " + Numbers.grouped(id) + (attempt == 0 ? "" : ", retry " + attempt + ",") + " at "
                    + Durations.clock(timeNanos, Durations.MILLISECOND);
        }

        public String details() {
            return clientName + (call.equals(Operation.DEFAULT) ? "" : " · " + call.method() + " " + call.path())
                    + " · cost " + Numbers.grouped(cost) + (node.isPresent() ? " · node " + (node.getAsInt() + 1) : "");
        }
    }

    /** One matching rule's arithmetic on the state before the attempt. */
    public record RuleWorking(
            String title, String key, List<Calculation.Step> steps, boolean hadRoom, boolean dryRun, boolean decided) {
        public String standing() {
            if (dryRun) {
                return hadRoom ? "dry run, has room" : "dry run, would refuse";
            }
            return decided ? "decided it" : hadRoom ? "has room" : "no room";
        }
    }

    public Outcome outcome() {
        return Outcome.of(verdict);
    }

    /** "Rejected: not enough tokens". */
    public String headline() {
        String head = switch (outcome()) {
            case ALLOWED -> "Allowed";
            case DELAYED -> "Delayed " + Durations.brief(verdict);
            case REJECTED -> "Rejected";
        };
        return head + ": " + reason;
    }

    /** For a rejection, when the same request would pass if nothing else arrived. */
    public Optional<Calculation.Step> trueWait() {
        if (outcome() != Outcome.REJECTED) {
            return Optional.empty();
        }
        if (waitNanos == Durations.NEVER) {
            return Optional.of(new Calculation.Step("Would pass", "never"));
        }
        return Optional.of(
                waitNanos == Limiter.UNKNOWN
                        ? new Calculation.Step("Would pass", "when a request ends")
                        : new Calculation.Step("Would pass in", Durations.label(waitNanos)));
    }

    /** The status line and the headers. */
    public List<String> response() {
        String status = switch (reply) {
            case SERVED ->
                request.call().status() == 200 ? "200 OK" : request.call().status() + " from the route";
            case REFUSED -> "429 Too Many Requests";
            case OVERLOADED -> "503 Service Unavailable";
            case TIMED_OUT -> "Timed out";
        };
        return Stream.concat(Stream.of(status), headers.stream().map(Headers.Header::toString))
                .toList();
    }
}
