package dev.ratelab.product;

import dev.ratelab.export.Export;
import dev.ratelab.export.ExportIdentity;
import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.export.Target;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Every export target in the order that menus list them, and the questions that need all of them. */
public final class Exports {
    public static final Target JSON = Export.POLICY_FILE;

    /** What a policy can be exported to. */
    public static final List<Target> ALL =
            Stream.concat(Stream.of(JSON), Products.implementing(Target.class)).toList();

    /** What a scenario's traffic can be exported to. */
    public static final List<LoadTestTarget> LOAD_TESTS =
            Products.implementing(LoadTestTarget.class).toList();

    private Exports() {}

    public static List<String> ids() {
        return ALL.stream().map(target -> target.about().id()).toList();
    }

    /** Everything that {@code export --to} takes. */
    public static List<String> idsWithLoadTests() {
        return Stream.concat(ids().stream(), LOAD_TESTS.stream().map(LoadTestTarget::id))
                .toList();
    }

    public static Target find(String id) {
        Stream<Target> found = ALL.stream().filter(target -> target.about().id().equalsIgnoreCase(id.strip()));
        Message noun = Message.of("product.exports.target");
        return found.findFirst().orElseThrow(() -> Words.unknown(noun, id, idsWithLoadTests()));
    }

    public static Optional<LoadTestTarget> findLoadTest(String id) {
        Stream<LoadTestTarget> found =
                LOAD_TESTS.stream().filter(tool -> tool.id().equalsIgnoreCase(id.strip()));
        return found.findFirst();
    }

    /**
     * Exports one of a scenario's policies. By default, it tells callers apart as the scenario does.
     *
     * @param traffic the scenario's, if it has been read
     */
    public static Export export(Target target, Scenario scenario, Policy policy, Optional<Traffic> traffic) {
        long startEpochNanos = traffic.map(Traffic::startEpochNanos).orElseGet(scenario::startEpochNanos);
        return export(target, ExportIdentity.complete(policy, scenario, traffic), startEpochNanos);
    }

    /** Exports a policy, or says what the target cannot express and which targets can. */
    public static Export export(Target target, Policy policy, long startEpochNanos) {
        if (!target.equals(JSON)) {
            ExportIdentity.check(policy);
        }
        try {
            return Export.of(target, policy, startEpochNanos);
        } catch (InputException refusal) {
            String title = target.about().title();
            Message others = idsWhere(policy, startEpochNanos, export -> true);
            String name = Words.quote(policy.name());
            throw InputException.of("product.exports.cannotExpress", title, name, refusal.problem(), others);
        }
    }

    /** If the export has only the nearest rule, a remark that names the targets which have the policy's own. */
    public static Optional<Message> betterTargets(Export export) {
        if (export.hasSameRule()) {
            return Optional.empty();
        }
        Message ids = idsWhere(export.policy(), export.startEpochNanos(), Export::hasSameRule);
        return Optional.of(Message.of("product.exports.sameRule", ids));
    }

    /** The targets that can express the policy, and whose export passes the test. */
    private static Message idsWhere(Policy policy, long startEpochNanos, Predicate<Export> test) {
        List<String> ids = new ArrayList<>();
        for (Target target : ALL) {
            try {
                if (test.test(Export.of(target, policy, startEpochNanos))) {
                    ids.add(target.about().id());
                }
            } catch (InputException refusal) {
                // This target cannot express the policy, so it is not listed.
            }
        }
        return Message.list(ids);
    }
}
