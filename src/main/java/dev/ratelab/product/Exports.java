package dev.ratelab.product;

import dev.ratelab.export.Deployment;
import dev.ratelab.export.Draft;
import dev.ratelab.export.Export;
import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.export.PolicyFileTarget;
import dev.ratelab.export.Target;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.k6.K6Target;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Every export target, in the order that menus list them. */
public final class Exports {
    public static final Target JSON = new PolicyFileTarget();
    public static final List<Target> ALL = Stream.concat(Stream.of(JSON), Products.each(Product::targets).stream())
            .toList();

    /** The tools that a scenario's traffic can be exported to. */
    public static final List<LoadTestTarget> LOAD_TESTS = List.of(new K6Target());

    private Exports() {}

    public static Optional<LoadTestTarget> findLoadTest(String id) {
        return LOAD_TESTS.stream()
                .filter(tool -> tool.id().equalsIgnoreCase(id.strip()))
                .findFirst();
    }

    public static List<String> ids() {
        return ALL.stream().map(target -> target.about().id()).toList();
    }

    /** What the command line takes: these, and the load test, which exports the traffic and not a policy. */
    public static List<String> idsWithLoadTest() {
        return Stream.concat(ids().stream(), LOAD_TESTS.stream().map(LoadTestTarget::id))
                .toList();
    }

    public static Target find(String id) {
        return ALL.stream()
                .filter(target -> target.about().id().equalsIgnoreCase(id.strip()))
                .findFirst()
                .orElseThrow(() -> Words.unknown("target", id, idsWithLoadTest()));
    }

    /** Time zero where no traffic has been read. Only refills that follow the clock depend on it. */
    public static long startEpochNanos(Scenario scenario) {
        return Traffic.epochNanos(scenario.settings().find(Scenario.START).orElse(Traffic.DEFAULT_START));
    }

    /**
     * Exports one of a scenario's policies, which tells callers apart as the scenario does unless it says otherwise.
     *
     * @param traffic the scenario's, if it has been read
     */
    public static Export export(Target target, Scenario scenario, Policy policy, Optional<Traffic> traffic) {
        traffic.ifPresent(read -> Deployment.checkProxies(policy, read));
        return export(
                target,
                Deployment.identified(policy, scenario),
                traffic.map(Traffic::startEpochNanos).orElseGet(() -> startEpochNanos(scenario)));
    }

    /** Exports a policy, or says what the target cannot express and which targets can. */
    public static Export export(Target target, Policy policy, long startEpochNanos) {
        if (!target.equals(JSON)) {
            Deployment.check(policy);
        }
        try {
            return Draft.complete(target, policy, startEpochNanos);
        } catch (InputException refusal) {
            throw new InputException(target.about().title() + " cannot express " + Words.quote(policy.name()) + ": "
                    + refusal.describe() + ". These can: " + those(policy, startEpochNanos, export -> true));
        }
    }

    /** The ids of the targets that can express the policy and whose export passes the test. */
    public static String those(Policy policy, long startEpochNanos, Predicate<Export> test) {
        List<String> ids = new ArrayList<>();
        for (Target target : ALL) {
            try {
                if (test.test(Draft.complete(target, policy, startEpochNanos))) {
                    ids.add(target.about().id());
                }
            } catch (InputException cannot) {
                // Not being in the list says it.
            }
        }
        return String.join(", ", ids);
    }
}
