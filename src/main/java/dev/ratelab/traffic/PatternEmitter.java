package dev.ratelab.traffic;

import dev.ratelab.model.Address;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.traffic.pattern.Arrivals;
import dev.ratelab.traffic.pattern.TrafficPattern;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.core.source64.SplitMix64;
import org.apache.commons.rng.sampling.distribution.AliasMethodDiscreteSampler;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.SharedStateDiscreteSampler;
import org.jspecify.annotations.Nullable;

/** Makes up a pattern's requests: when each comes, from whom, for what and at what cost. */
public final class PatternEmitter extends Emitter {
    private static final long OWN_ADDRESSES = 240L << 24;
    private static final int FAILED_STATUS = 401;

    private final long seed;
    private final String stream;
    private final Arrivals arrivals;
    private final int clients;
    private final int firstClient;
    private final long fromNanos;
    private final long durationNanos;
    private final String tier;
    private final int[] costs;
    private final List<Operation> calls = new ArrayList<>();
    private final Mix clientMix;
    private final Mix costMix;
    private final Mix callMix;

    /** The sampler for some shares, or none where there is nothing to choose. */
    private record Mix(@Nullable SharedStateDiscreteSampler shared) {
        static Mix of(double[] shares) {
            return new Mix(shares.length <= 1 ? null : AliasMethodDiscreteSampler.of(new SplitMix64(0), shares));
        }

        @Nullable
        DiscreteSampler with(RandomStream dice) {
            return shared == null ? null : shared.withUniformRandomProvider(dice.provider());
        }
    }

    PatternEmitter(Source source, long seed, String stream, int firstClient, int firstCaller, int firstCall) {
        super(source, firstCaller, firstCall);
        Settings settings = source.settings();
        this.seed = seed;
        this.stream = stream;
        this.firstClient = firstClient;
        Spec<TrafficPattern> pattern = settings.find(Source.PATTERN).orElseThrow();
        arrivals = pattern.type().arrivals(pattern.settings());
        clients = settings.get(Source.CLIENTS).intValue();
        fromNanos = settings.get(Source.FROM);
        durationNanos = settings.get(Source.DURATION);
        tier = settings.find(Source.TIER).orElse("");
        double skew = settings.get(Source.SKEW);
        clientMix = Mix.of(IntStream.rangeClosed(1, skew == 0 ? 0 : clients)
                .mapToDouble(rank -> StrictMath.pow(rank, -skew))
                .toArray());
        costs = settings.get(Source.COST).stream()
                .mapToInt(entry -> entry.value().intValue())
                .toArray();
        costMix = Mix.of(Weighted.shares(settings.get(Source.COST)));
        callMix = Mix.of(listCalls(settings.get(Source.ENDPOINTS), settings.get(Source.FAILURES)));
    }

    /** Lists each endpoint once for each status that it can answer, and returns their shares. */
    private double[] listCalls(List<Weighted<Endpoint>> endpoints, double failures) {
        double[] shares = Weighted.shares(endpoints);
        DoubleArrayList callShares = new DoubleArrayList();
        for (int i = 0; i < shares.length; i++) {
            Endpoint endpoint = endpoints.get(i).value();
            calls.add(new Operation(endpoint.method(), endpoint.path(), Operation.DEFAULT.status()));
            callShares.add(shares[i] * (1 - failures));
            if (failures > 0) {
                calls.add(new Operation(endpoint.method(), endpoint.path(), FAILED_STATUS));
                callShares.add(shares[i] * failures);
            }
        }
        return callShares.toDoubleArray();
    }

    public Arrivals arrivals() {
        return arrivals;
    }

    public long fromNanos() {
        return fromNanos;
    }

    public long untilNanos() {
        return source.settings().find(Source.UNTIL).orElse(Durations.NEVER);
    }

    @Override
    public int callers() {
        return clients;
    }

    @Override
    public List<Operation> calls() {
        return calls;
    }

    @Override
    public int client(int index) {
        return firstClient + index;
    }

    @Override
    public Origin origin(int index) {
        return source.settings()
                .find(Source.ADDRESSES)
                .map(range -> range.nth(index))
                .orElseGet(() -> Address.v4(OWN_ADDRESSES + client(index) + 1));
    }

    @Override
    public String tier(int index) {
        return tier;
    }

    @Override
    public Stream<String> tiers() {
        return Stream.of(tier);
    }

    @Override
    public IntStream costs() {
        return Arrays.stream(costs);
    }

    /** For users who stop after some loops: about when they are done if no limiter holds them up. Otherwise never. */
    long loopsEndNanos() {
        return arrivals instanceof Arrivals.Crowd crowd
                ? ExactMath.plus(fromNanos, crowd.loopsEndNanos(durationNanos))
                : Durations.NEVER;
    }

    @Override
    public long endNanos() {
        return Math.min(untilNanos(), ExactMath.plus(fromNanos, arrivals.endNanos()));
    }

    @Override
    public double expected(long untilNanos) {
        return arrivals instanceof Arrivals.Schedule schedule
                ? schedule.expected(Math.max(0, Math.min(untilNanos, untilNanos()) - fromNanos))
                : 0;
    }

    @Override
    public Optional<Feed> feed(long untilNanos) {
        return arrivals instanceof Arrivals.Schedule schedule
                ? Optional.of(new Scheduled(schedule, Math.min(untilNanos, untilNanos())))
                : Optional.empty();
    }

    public Draws draws() {
        return new Draws();
    }

    /** The source's random choices. Each has its own stream, so that changing a cost mix moves no request. */
    public final class Draws {
        private final RandomStream when = new RandomStream(seed, stream + "/when");
        private final RandomStream who = new RandomStream(seed, stream + "/who");
        private final RandomStream what = new RandomStream(seed, stream + "/what");
        private final RandomStream price = new RandomStream(seed, stream + "/cost");
        private final @Nullable DiscreteSampler skewed = clientMix.with(who);
        private final @Nullable DiscreteSampler call = callMix.with(what);
        private final @Nullable DiscreteSampler cost = costMix.with(price);

        public RandomStream when() {
            return when;
        }

        /** Adds a request from the client whose turn it is, unless clients are skewed. */
        public void add(RequestBlock block, long nanos, long turn) {
            block.timeNanos[block.size++] = nanos;
            complete(block, block.size - 1, turn, false);
        }

        /** Fills in all but the time of the block's last rows. Drawing clients in a loop of their own overlaps its cache misses. */
        private void complete(RequestBlock block, int fromRow, long firstTurn, boolean random) {
            for (int row = fromRow; row < block.size; row++) {
                block.client[row] = skewed != null
                        ? skewed.sample()
                        : clients == 1
                                ? 0
                                : random ? who.below(clients) : (int) ((firstTurn + row - fromRow) % clients);
            }
            for (int row = fromRow; row < block.size; row++) {
                block.caller[row] = firstCaller + block.client[row];
                block.client[row] += firstClient;
                block.call[row] = firstCall + (call == null ? 0 : call.sample());
                block.cost[row] = costs[cost == null ? 0 : cost.sample()];
                block.durationNanos[row] = durationNanos;
            }
        }

        public void copyFrom(Draws other) {
            when.copyFrom(other.when);
            who.copyFrom(other.who);
            what.copyFrom(other.what);
            price.copyFrom(other.price);
        }
    }

    private final class Scheduled implements Feed {
        private final Arrivals.Schedule schedule;
        private final Arrivals.Position position = new Arrivals.Position();
        private final Draws draws = new Draws();
        private final long endNanos;
        private long nextNanos;

        Scheduled(Arrivals.Schedule schedule, long endNanos) {
            this.schedule = schedule;
            this.endNanos = endNanos;
            advance();
        }

        private void advance() {
            long nanos = ExactMath.plus(fromNanos, schedule.next(position, draws.when));
            nextNanos = nanos < endNanos ? nanos : Durations.NEVER;
        }

        @Override
        public long nextNanos() {
            return nextNanos;
        }

        @Override
        public void emit(RequestBlock block, long lastNanos) {
            int fromRow = block.size;
            long firstTurn = position.count;
            while (!block.full() && nextNanos <= lastNanos) {
                block.timeNanos[block.size++] = nextNanos;
                position.count++;
                advance();
            }
            draws.complete(block, fromRow, firstTurn, schedule.random());
        }

        @Override
        public void copyFrom(Feed feed) {
            Scheduled other = (Scheduled) feed;
            position.copyFrom(other.position);
            draws.copyFrom(other.draws);
            nextNanos = other.nextNanos;
        }
    }
}
