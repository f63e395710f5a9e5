package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Operation;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.Origin;
import dev.ratelab.traffic.pattern.Arrivals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.jspecify.annotations.Nullable;

/** Makes up a pattern's requests: when each comes, from whom, for what and at what cost. */
public final class PatternEmitter extends Emitter {
    final List<PatternStage> stages = new ArrayList<>();

    private final long seed;
    private final String name;
    private final Map<CallerGroup.Traits, CallerGroup> groups = new LinkedHashMap<>();
    private final Map<String, Boolean> numbersFirstClient = new HashMap<>();
    private final List<CallerGroup.Range> callerRanges = new ArrayList<>();
    private final Map<List<Operation>, Integer> firstOperations = new HashMap<>();
    private final List<Operation> operations = new ArrayList<>();

    /** Its callers need not have consecutive ids, so its methods take the ids themselves. */
    PatternEmitter(Source source, long seed, String name) {
        super(source, 0, 0);
        this.seed = seed;
        this.name = name;
    }

    /** Prepares the next stage of the timeline. Callers and operations that are new get ids from the given ones on. */
    void addStage(ClientNames names, int nextCaller, int nextOperation) {
        int index = stages.size();
        Settings settings = timeline.get(index).settings();
        CallerGroup.Traits traits = CallerGroup.Traits.of(settings, name);
        CallerGroup group = new CallerGroup(traits, false);
        if (!settings.get(Source.HIDDEN)) {
            int clients = settings.get(Source.CLIENTS).intValue();
            boolean numbersFirst = numbersFirstClient.computeIfAbsent(traits.name(), unused -> clients > 1);
            group = groups.computeIfAbsent(traits, unused -> new CallerGroup(traits, numbersFirst));
            callerRanges.addAll(group.growTo(clients, names, nextCaller));
        }
        stages.add(new PatternStage(
                timeline.get(index),
                stageEndNanos(index),
                index == 0 ? null : stages.get(index - 1),
                group,
                wanted -> firstOperations.computeIfAbsent(wanted, unused -> {
                    operations.addAll(wanted);
                    return nextOperation;
                })));
    }

    @Override
    public int callers() {
        return groups.values().stream().mapToInt(CallerGroup::size).sum();
    }

    @Override
    public List<Operation> operations() {
        return operations;
    }

    private CallerGroup.Range rangeOf(int caller) {
        return Sorted.floor(callerRanges, CallerGroup.Range::firstCaller, caller);
    }

    @Override
    public int client(int caller) {
        return rangeOf(caller).client(caller);
    }

    @Override
    public Origin origin(int caller) {
        return rangeOf(caller).origin(caller);
    }

    @Override
    public String tier(int caller) {
        return rangeOf(caller).traits().tier();
    }

    @Override
    boolean abusive(int caller) {
        return rangeOf(caller).traits().abusive();
    }

    @Override
    public Stream<String> tiers() {
        return groups.keySet().stream().map(CallerGroup.Traits::tier);
    }

    @Override
    public IntStream costs() {
        return stages.stream().flatMapToInt(stage -> Arrays.stream(stage.costs));
    }

    @Override
    public long endNanos() {
        return stages.stream().mapToLong(PatternStage::endNanos).max().orElseThrow();
    }

    @Override
    public double expected(long untilNanos) {
        return stages.stream().mapToDouble(stage -> stage.expected(untilNanos)).sum();
    }

    @Override
    public Optional<SourceCursor> feed(long untilNanos) {
        return closedLoop() ? Optional.empty() : Optional.of(new PatternCursor(this, untilNanos));
    }

    boolean closedLoop() {
        return stages.get(0).arrivals instanceof Arrivals.Crowd;
    }

    private Arrivals.Crowd usersIn(int stage) {
        return (Arrivals.Crowd) stages.get(stage).arrivals;
    }

    /** The most closed-loop users that the source ever has. */
    public int users() {
        return IntStream.range(0, stages.size())
                .map(stage -> usersIn(stage).users())
                .max()
                .orElseThrow();
    }

    /** When a closed-loop user who has sent this many requests, and is ready at this time, sends again; or never. */
    public long nextRequestNanos(int user, long sent, long readyNanos) {
        for (int index = stageAt(readyNanos); index < stages.size(); index++) {
            PatternStage stage = stages.get(index);
            if (user < usersIn(index).users()) {
                long ownNanos = Math.max(readyNanos, stage.sendsFromNanos) - stage.zeroNanos;
                long nanos = ExactMath.plus(stage.zeroNanos, usersIn(index).activeFrom(user, sent, ownNanos));
                if (nanos < stage.sendsUntilNanos) {
                    return nanos;
                }
            }
        }
        return Durations.NEVER;
    }

    /** For users who stop after some loops: about when they are done if no limiter holds them up. Otherwise never. */
    long loopsEndNanos() {
        PatternStage last = stages.get(stages.size() - 1);
        return last.arrivals instanceof Arrivals.Crowd users
                ? ExactMath.plus(last.sendsFromNanos, users.loopsEndNanos(last.durationNanos))
                : Durations.NEVER;
    }

    /** The source sends nothing from this time on. */
    public long untilNanos() {
        return stages.stream().mapToLong(stage -> stage.sendsUntilNanos).reduce(0, Math::max);
    }

    public Draws draws() {
        return new Draws();
    }

    /** One run's random choices. Each kind has its own stream, so that another mix of costs moves no request. */
    public final class Draws {
        final RandomStream times = new RandomStream(seed, name + "/when");
        private final RandomStream clients = new RandomStream(seed, name + "/who");
        private final RandomStream endpoints = new RandomStream(seed, name + "/what");
        private final RandomStream costs = new RandomStream(seed, name + "/cost");
        private @Nullable PatternStage samplersStage;
        private @Nullable DiscreteSampler skewedClient;
        private @Nullable DiscreteSampler operation;
        private @Nullable DiscreteSampler cost;

        /** How long a closed-loop user pauses after a reply at this time. */
        public long thinkNanos(long nowNanos) {
            return usersIn(stageAt(nowNanos)).think().drawNanos(times);
        }

        /** Adds a request from the client whose turn it is, unless clients are skewed. */
        public void add(RequestBlock block, long nanos, long turn) {
            block.timeNanos[block.size++] = nanos;
            complete(stages.get(stageAt(nanos)), block, block.size - 1, turn, false);
        }

        /** Fills in all but the time of the block's last rows. */
        @SuppressWarnings("ReferenceEquality")
        void complete(PatternStage stage, RequestBlock block, int fromRow, long firstTurn, boolean randomClients) {
            if (stage != samplersStage) {
                samplersStage = stage;
                skewedClient = stage.clientMix.drawingFrom(clients);
                operation = stage.operationMix.drawingFrom(endpoints);
                cost = stage.costMix.drawingFrom(costs);
            }
            // Clients are drawn in a loop of their own, so that the processor can overlap its cache misses.
            for (int row = fromRow; row < block.size; row++) {
                if (skewedClient != null) {
                    block.client[row] = skewedClient.sample();
                } else if (stage.clients == 1) {
                    block.client[row] = 0;
                } else {
                    block.client[row] = randomClients
                            ? clients.below(stage.clients)
                            : (int) ((firstTurn + row - fromRow) % stage.clients);
                }
            }
            stage.group.resolveMembers(block, fromRow);
            for (int row = fromRow; row < block.size; row++) {
                block.operation[row] = stage.firstOperation + (operation == null ? 0 : operation.sample());
                block.cost[row] = stage.costs[cost == null ? 0 : cost.sample()];
                block.durationNanos[row] = stage.durationNanos;
            }
        }

        public void copyFrom(Draws other) {
            times.copyFrom(other.times);
            clients.copyFrom(other.clients);
            endpoints.copyFrom(other.endpoints);
            costs.copyFrom(other.costs);
        }
    }
}
