package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.List;

/** Virtual users whose number moves from target to target, like k6's ramping VUs. */
public final class Users extends TrafficPattern {
    public static final Param<List<RampStage>> STAGES = Param.required(
            "stages", RampStage.OF_USERS, "10s to 5, 30s to 5, 10s to 0", "traffic.pattern.usersStagesHelp");
    public static final Param<Long> THINK =
            Param.required("think", Kinds.DURATION, "1s", "traffic.pattern.usersThinkHelp");
    static final Param<Spacing> THINKING = Param.choice("spacing", Spacing.EVEN, "traffic.pattern.usersThinkingHelp");

    public Users() {
        super("users", "traffic.pattern.usersTitle", "traffic.pattern.usersSummary", STAGES, THINK, THINKING);
    }

    @Override
    public void check(Settings settings) {
        RampStage.checkLength(settings.get(STAGES));
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        return new Staged(settings.get(STAGES), Arrivals.ThinkTime.of(settings));
    }

    private record Staged(List<RampStage> stages, Arrivals.ThinkTime think) implements Arrivals.Crowd {
        @Override
        public int users() {
            return (int) stages.stream().mapToDouble(RampStage::target).max().orElse(0);
        }

        /** User n, counted from 0, is active while the stages call for n + 1 users or more. */
        @Override
        public long activeFrom(int user, long sent, long fromNanos) {
            long startNanos = 0;
            long before = 0;
            for (int i = 0; i < stages.size(); i++) {
                long nanos = stages.get(i).lengthNanos();
                long after = (long) stages.get(i).target();
                if (before > user || after > user) {
                    long joins = before > user ? 0 : ExactMath.mulDivUp(user + 1 - before, nanos, after - before);
                    long leaves = after > user ? nanos : ExactMath.mulDiv(before - user - 1, nanos, before - after);
                    long first = Math.max(fromNanos, startNanos + joins);
                    if (first < startNanos + leaves) {
                        return first;
                    }
                }
                startNanos += nanos;
                before = after;
            }
            return Durations.NEVER;
        }

        @Override
        public long endNanos() {
            return stages.stream().mapToLong(RampStage::lengthNanos).sum();
        }
    }
}
