package dev.ratelab.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Rate;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import dev.ratelab.traffic.Traffic;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * What every limiter must do. To put an algorithm under it, extend this in a class named after it, as {@code GcraTest}
 * is; {@link AlgorithmsTest} fails until each registered algorithm has one.
 */
public abstract class LimiterContract {
    private static final int SEEDS = 50;
    private static final int REQUESTS = 50;
    private static final int KEYS = 3;

    public abstract Algorithm algorithm();

    /** Random settings, as the fields of a JSON object in single quotes. Those that are refused are skipped. */
    public String settings(Pick pick) {
        return TextbookSettings.of(algorithm().type(), pick);
    }

    /** A new key's model. */
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        return TextbookModels.of(spec, startEpochNanos);
    }

    /** False for a product that lets a request take more than it says remains. */
    public boolean remainingIsTheLargestCost() {
        return true;
    }

    /** A request that is vetoed is refused by some other rule of its policy. */
    private record Request(int key, long nanos, long cost, boolean vetoed) {}

    private record Trial(Spec<Algorithm> spec, long startEpochNanos, List<Request> requests) {
        Limiter limiter() {
            return spec.type().create(spec.settings(), new Limiter.Context(KEYS, startEpochNanos));
        }
    }

    @Test
    void agreesWithItsModel() {
        forEachTrial(false, this::checkAgainstModel);
    }

    @Test
    void extremeSettingsDoNotOverflow() {
        forEachTrial(true, this::checkAgainstModel);
    }

    /** Each key has a model of its own, so agreement also shows that keys are independent. */
    private void checkAgainstModel(Trial trial) {
        Limiter limiter = trial.limiter();
        List<Request> past = new ArrayList<>();
        for (Request request : trial.requests()) {
            assertThat(offer(limiter, request))
                    .as("verdict of %s", request)
                    .isEqualTo(offer(replay(trial, past, request.key()), request));
            past.add(request);
            Supplier<KeyModel> model = () -> replay(trial, past, request.key());
            checkRemaining(limiter.remaining(request.key(), request.nanos()), request, model);
            checkWait(limiter.waitNanos(request.key(), request.nanos(), request.cost()), request, model);
        }
    }

    private void checkRemaining(long remaining, Request request, Supplier<KeyModel> model) {
        assertThat(remaining).isNotNegative();
        if (remainingIsTheLargestCost()) {
            assertThat((remaining == 0 || model.get().hasRoom(request.nanos(), remaining))
                            && !model.get().hasRoom(request.nanos(), remaining + 1))
                    .as("%d is the most that fits after %s", remaining, request)
                    .isTrue();
        }
    }

    /** A retry at the stated wait passes, and one a nanosecond earlier fails. */
    private static void checkWait(long waitNanos, Request request, Supplier<KeyModel> model) {
        long untilNanos = request.nanos() + Math.min(waitNanos, 2 * InputLimits.SIMULATED_NANOS);
        if (waitNanos <= 2 * InputLimits.SIMULATED_NANOS) {
            assertThat(model.get().hasRoom(untilNanos, request.cost()))
                    .as("room %d ns after %s", waitNanos, request)
                    .isTrue();
        }
        if (waitNanos != 0 && waitNanos != Limiter.UNKNOWN) {
            assertThat(model.get().hasRoom(untilNanos - 1, request.cost()))
                    .as("room before %d ns after %s", waitNanos, request)
                    .isFalse();
        }
    }

    @Test
    void lookingChangesNothing() {
        forEachTrial(false, trial -> {
            Limiter watched = trial.limiter();
            Limiter alone = trial.limiter();
            for (Request request : trial.requests().subList(0, REQUESTS / 3)) {
                look(watched, request, request.nanos() + Durations.HOUR);
                look(watched, request, request.nanos());
                assertThat(offer(watched, request)).isEqualTo(offer(alone, request));
                assertThat(state(watched, request)).isEqualTo(state(alone, request));
            }
        });
    }

    @Test
    void showsExtremeStatesWithoutFailing() {
        forEachTrial(true, trial -> {
            Limiter limiter = trial.limiter();
            for (Request request : trial.requests().subList(0, REQUESTS / 10)) {
                look(limiter, request, request.nanos());
                offer(limiter, request);
            }
        });
    }

    private static void look(Limiter limiter, Request request, long nanos) {
        Calculation working = new Calculation(OptionalLong.empty());
        limiter.explain(request.key(), nanos, request.cost(), working);
        assertThat(working.steps()).isNotEmpty();
        assertThat(limiter.mechanism(request.key(), nanos)).isNotNull();
        assertThat(limiter.gauge(request.key(), nanos)).isFinite();
        assertThat(limiter.nextEdgeNanos(request.key(), nanos)).isGreaterThan(nanos);
        assertThat(limiter.waitNanos(request.key(), nanos, request.cost()) == 0)
                .isEqualTo(limiter.fits(request.key(), nanos, request.cost()));
    }

    @Test
    void aCopyCarriesOnAsTheOriginalDoes() {
        forEachTrial(false, trial -> {
            Limiter original = trial.limiter();
            Limiter copy = trial.limiter();
            trial.requests().subList(0, REQUESTS / 2).forEach(request -> offer(original, request));
            copy.copyFrom(original);
            copy.growTo(2 * KEYS);
            for (Request request : trial.requests().subList(REQUESTS / 2, REQUESTS)) {
                assertThat(offer(copy, request)).isEqualTo(offer(original, request));
                assertThat(state(copy, request)).isEqualTo(state(original, request));
            }
        });
    }

    @Test
    void aBatchLeavesTheStateThatSingleDecisionsDo() {
        forEachTrial(false, trial -> {
            Limiter single = trial.limiter();
            RequestBlock block = new RequestBlock(REQUESTS);
            long[] expected = new long[REQUESTS];
            for (Request request : trial.requests()) {
                int cost = Math.toIntExact(request.cost());
                expected[block.size] = single.decide(request.key(), request.nanos(), cost);
                block.add(request.nanos(), request.key(), 0, 0, cost, 0);
            }
            long[] verdicts = new long[REQUESTS];
            Limiter first = trial.limiter();
            first.decideAll(block, 0, REQUESTS / 2, -1, verdicts);
            Limiter batched = trial.limiter();
            batched.copyFrom(first);
            batched.decideAll(block, REQUESTS / 2, REQUESTS, -1, verdicts);

            assertThat(verdicts).isEqualTo(expected);
            for (int key = 0; key < KEYS; key++) {
                Request next = new Request(key, block.timeNanos[REQUESTS - 1], 1, false);
                assertThat(batched.stateBytes(key)).isEqualTo(single.stateBytes(key));
                assertThat(state(batched, next)).isEqualTo(state(single, next));
            }
        });
    }

    @Test
    void allocatesNothingAfterWarmUp() {
        Spec<Algorithm> spec = Spec.starter(algorithm());
        Limiter limiter = new Trial(spec, 0, List.of()).limiter();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int requests = 50_000;
        long allocatedBytes = 0;
        for (long round = 0; round < 2; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < requests; i++) {
                limiter.decide(i % KEYS, (round * requests + i) * 70 * Durations.MILLISECOND, 1);
            }
            allocatedBytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        // The smallest object in every hundredth request would be more than this.
        assertThat(allocatedBytes).isLessThan(requests / 10);
    }

    @Test
    void survivesAJsonRoundTrip() {
        Consumer<Trial> check = trial -> {
            Policy policy = Policy.of("p", List.of(Rule.of(trial.spec())));
            assertThat(Lab.parse(ScenarioFile.writePolicy(policy)).policies()).containsExactly(policy);
        };
        forEachTrial(false, check);
        forEachTrial(true, check);
    }

    private static List<Number> state(Limiter limiter, Request request) {
        return List.of(
                limiter.gauge(request.key(), request.nanos()),
                limiter.waitNanos(request.key(), request.nanos(), request.cost()));
    }

    private static long offer(Limiter limiter, Request request) {
        if (!request.vetoed()) {
            return limiter.decide(request.key(), request.nanos(), request.cost());
        }
        boolean hadRoom = limiter.fits(request.key(), request.nanos(), request.cost());
        limiter.refuse(request.key(), request.nanos(), request.cost(), hadRoom);
        return Outcome.REFUSED;
    }

    private static long offer(KeyModel model, Request request) {
        boolean hadRoom = model.hasRoom(request.nanos(), request.cost());
        if (hadRoom && !request.vetoed()) {
            return model.charge(request.nanos(), request.cost());
        }
        model.refuse(request.nanos(), request.cost(), hadRoom);
        return Outcome.REFUSED;
    }

    private KeyModel replay(Trial trial, List<Request> past, int key) {
        KeyModel model = model(trial.spec(), trial.startEpochNanos());
        past.stream().filter(request -> request.key() == key).forEach(request -> offer(model, request));
        return model;
    }

    private void forEachTrial(boolean extreme, Consumer<Trial> check) {
        int tried = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Pick pick = new Pick(seed, extreme);
            String json = "{'type': '%s', %s}".formatted(algorithm().type(), settings(pick));
            Spec<Algorithm> spec;
            try {
                spec = Lab.scenario("", "", Lab.policy(json))
                        .policies()
                        .get(0)
                        .rules()
                        .get(0)
                        .limiter();
            } catch (InputException refused) {
                continue;
            }
            try {
                check.accept(trial(spec, pick));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ", " + json + ": " + e.getMessage(), e);
            }
            tried++;
        }
        assertThat(tried).as("settings that were accepted").isGreaterThan(SEEDS / 4);
    }

    /** Requests at about the limit, many of them at one instant, or just when room opens, or a nanosecond before. */
    private static Trial trial(Spec<Algorithm> spec, Pick pick) {
        long startEpochNanos =
                Traffic.epochNanos(Traffic.DEFAULT_START) + (pick.oneIn(2) ? 0 : pick.between(0, Durations.DAY));
        Trial trial = new Trial(spec, startEpochNanos, new ArrayList<>());
        Limiter scout = trial.limiter();
        long periodNanos =
                spec.type().stated(spec.settings()).map(Rate::periodNanos).orElse(Durations.SECOND);
        long mostCost =
                Math.min(InputLimits.COST, spec.type().gauge(spec.settings()).full() + 1);
        long nanos = pick.extreme() && pick.oneIn(2) ? InputLimits.SIMULATED_NANOS - 100 * Durations.DAY : 0;
        for (int i = 0; i < REQUESTS; i++) {
            int key = pick.oneIn(4) ? (int) pick.between(1, KEYS - 1) : 0;
            long cost = pick.oneIn(pick.extreme() ? 2 : 4) ? pick.between(1, mostCost) : 1;
            long gapNanos = switch (pick.random().nextInt(10)) {
                case 0, 1 -> Math.max(0, scout.waitNanos(key, nanos, cost) - pick.between(0, 1));
                case 2, 3, 4 -> pick.between(0, periodNanos / 3);
                case 5 -> periodNanos * pick.between(0, 2);
                default -> 0;
            };
            nanos += gapNanos < InputLimits.SIMULATED_NANOS - nanos ? gapNanos : 0;
            Request request = new Request(key, nanos, cost, pick.oneIn(8));
            offer(scout, request);
            trial.requests().add(request);
        }
        return trial;
    }
}
