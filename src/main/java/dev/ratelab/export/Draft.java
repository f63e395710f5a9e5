package dev.ratelab.export;

import dev.ratelab.importing.Overlap;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.HeaderName;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.Exports;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** An export in the making. Its target takes the rules from here, and reports back how each will really decide. */
public final class Draft {

    public final Policy policy;
    public final long startEpochNanos;
    public final CallerIdentity identity;
    private final Target target;
    private final List<Rule> modelled = new ArrayList<>();
    private final Set<Departure> departures = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private Settings model;

    private Draft(Target target, Policy policy, long startEpochNanos) {
        this.target = target;
        this.policy = policy;
        this.startEpochNanos = startEpochNanos;
        identity = Identify.of(policy);
        model = policy.settings().without(Policy.HIDDEN).with(Policy.NAME, policy.name() + " in " + name());
    }

    public static Export complete(Target target, Policy policy, long startEpochNanos) {
        boolean deployed = !target.equals(Exports.JSON);
        boolean byAddress = deployed && Identify.of(policy).clientHeader().isEmpty();
        Draft draft = new Draft(
                target,
                byAddress && !target.isGivenTheClient() ? Deployment.withAddressesAsClients(policy) : policy,
                startEpochNanos);
        if (deployed) {
            draft.reportIdentity(policy);
        }
        if (!target.about().recorded()) {
            draft.note("Read, not recorded: the model of " + draft.name()
                    + " comes from its source and documentation, and no recording of the running software checks it.");
        }
        String body = target.write(draft);
        Policy model = new Policy(Policy.SECTION.checked(
                new Policy(draft.model).withRules(draft.modelled).settings()));
        return new Export(
                target,
                policy,
                startEpochNanos,
                body,
                byAddress ? Deployment.withAddressesAsClients(model) : model,
                List.copyOf(draft.departures),
                List.copyOf(draft.notes));
    }

    private void reportIdentity(Policy given) {
        if (Deployment.readsClient(given)
                || Deployment.readsAddress(given)
                || identity.tierHeader().isPresent()) {
            note(identity.describe());
        }
        if (identity.clientHeader().isEmpty() && Deployment.readsClient(given)) {
            departs(
                    "the config tells clients apart by their address; --client header:NAME names them by a header",
                    Departure.When.WITH_CLIENTS_UNLIKE_ADDRESSES);
        }
        if (identity.clientHeader().isEmpty() && !Deployment.allowedNames(given).isEmpty()) {
            departs("no name on the allowlist can be recognised until --client header:NAME says where names come from");
        }
        if (!identity.defaultTier().isEmpty()) {
            departs(
                    "a request without a tier gets the tier " + Words.quote(identity.defaultTier()),
                    Departure.When.WITHOUT_TIER);
        }
    }

    /** Call it only for a rule that reads the client. Without a header, no rule that a target is given does. */
    public HeaderName clientHeader() {
        return identity.clientHeader().orElseThrow();
    }

    public HeaderName tierHeader() {
        return identity.tierHeader().orElseThrow();
    }

    /** Whether a request without the tier's header fits the pattern. */
    public boolean takesMissingTier(Glob pattern) {
        return pattern.matches(identity.defaultTier());
    }

    String name() {
        return target.about().title();
    }

    /** What a target can do besides enforcing a rate. */
    public enum Feature {
        DRY_RUN,
        REFUND,
        CONCURRENCY
    }

    /** The rules to write, each named and as one node runs it. What the target lacks is reported here. */
    public List<Rule> rules(Policy.Charge charge, Feature... features) {
        List<Feature> has = List.of(features);
        List<Rule> rules = new ArrayList<>();
        List<Rule> given = policy.rules();
        for (int i = 0; i < given.size(); i++) {
            Rule rule = new Rule(given.get(i)
                    .settings()
                    .with(Rule.NAME, given.get(i).settings().find(Rule.NAME).orElse("rule " + (i + 1))));
            if (rule.dryRun() && !has.contains(Feature.DRY_RUN)) {
                note("Left out: " + label(rule) + ", a dry run, which refuses nothing.");
            } else if (rule.refund() != Rule.Refund.NONE && !has.contains(Feature.REFUND)) {
                throw cannot(rule, "refunds a request once its response is known, and there is no setting for that");
            } else if (rule.lendsPermits() && !has.contains(Feature.CONCURRENCY)) {
                throw cannot(rule, "limits the requests in progress, and only rates can be limited");
            } else if (!rule.lendsPermits() && rule.stated().isEmpty()) {
                throw cannot(rule, "states no rate, so there is nothing to translate it by");
            } else {
                rules.add(
                        Adapted.perRequest(target.sharesState() ? rule : rule.with(policy.limiterOnNode(rule)), this));
            }
        }
        if (rules.isEmpty()) {
            throw new InputException("every rule is a dry run, and there is no setting for that");
        }
        carryPolicy(charge, rules);
        return rules;
    }

    public void carryPolicy(Policy.Charge charge, List<Rule> rules) {
        boolean layered = IntStream.range(0, rules.size())
                .anyMatch(i -> rules.subList(0, i).stream()
                        .anyMatch(other ->
                                !Overlap.disjoint(other.match(), rules.get(i).match())));
        model = charge == Policy.Charge.IN_ORDER && layered
                ? model.with(Policy.CHARGE, charge)
                : model.without(Policy.CHARGE);
        if (layered && policy.settings().get(Policy.CHARGE) != charge) {
            departs(
                    charge == Policy.Charge.IN_ORDER
                            ? name()
                                    + " charges limits one by one, so a request that a later one refuses has already used up the earlier"
                            : name() + " charges no limit for a request that another refuses");
        }
        if (!policy.settings().get(Policy.ENABLED)) {
            model = model.without(Policy.ENABLED);
            departs("the policy is switched off and the config is not");
        }
        if (!policy.alerts().isEmpty()) {
            note("Left out: the alerts, which belong in your monitoring.");
        }
        policy.settings().find(Policy.CLUSTER).ifPresent(cluster -> {
            Cluster.Store store = target.sharesState() ? Cluster.Store.SHARED : Cluster.Store.LOCAL;
            model = model.with(
                    Policy.CLUSTER,
                    cluster.without(Cluster.DIVIDE).without(Cluster.FAULTS).with(Cluster.STORE, store));
            if (cluster.has(Cluster.FAULTS)) {
                departs("the store's faults are only simulated");
            }
            if (cluster.get(Cluster.STORE) != store && cluster.get(Cluster.NODES) > 1) {
                departs(
                        target.sharesState()
                                ? "all nodes share one count in Redis"
                                : "each node counts in its own memory");
            }
        });
    }

    /** Records how a rule will decide, where the target can be told a request's cost. */
    public void model(Rule rule, Spec<Algorithm> limiter) {
        modelled.add((weighs(rule) ? rule : flat(rule, limiter)).with(limiter));
    }

    /** Records how a rule will decide, where the target counts every request as one. */
    public void modelWithoutCost(Rule rule, Spec<Algorithm> limiter) {
        ignoresCost(rule);
        modelled.add(flat(rule, limiter).with(limiter));
    }

    public void ignoresCost(Rule rule) {
        if (weighs(rule)) {
            departs(name() + " counts every request as one, whatever its cost", Departure.When.WITH_COSTS);
        }
    }

    /** Records a rule exactly as given. */
    public void model(Rule rule) {
        modelled.add(rule);
    }

    /** Records the whole model at once. */
    public void model(Policy whole) {
        modelled.addAll(whole.rules());
        model = model.without(Policy.ALLOW).with(Policy.CHARGE, whole.settings().get(Policy.CHARGE));
        whole.settings().find(Policy.ALLOW).ifPresent(allow -> model = model.with(Policy.ALLOW, allow));
    }

    public static boolean weighs(Rule rule) {
        return rule.limiter().type().weighsCost() && !rule.settings().has(Rule.COST);
    }

    private static Rule flat(Rule rule, Spec<Algorithm> limiter) {
        return new Rule(
                limiter.type().weighsCost()
                        ? rule.settings().with(Rule.COST, 1L)
                        : rule.settings().without(Rule.COST));
    }

    /** Says that the rule's algorithm had to be swapped for the target's own. */
    public void substitutes(Rule rule, String targetsRule) {
        String start = name() + " " + targetsRule + ", unlike ";
        Optional<Departure> earlier = departures.stream()
                .filter(each -> each.reason().startsWith(start))
                .findFirst();
        earlier.ifPresent(departures::remove);
        departs(earlier.map(each -> each.reason() + " and ").orElse(start) + label(rule));
    }

    public void departs(String reason) {
        departs(reason, Departure.When.ALWAYS);
    }

    public void departs(String reason, Departure.When when) {
        departures.add(new Departure(reason, when));
    }

    public void note(String sentence) {
        notes.add(sentence);
    }

    /** Notes that the policy's headers are replaced, unless it wants none. */
    public void noteHeaders(String instead) {
        if (headers() != Headers.Style.NONE) {
            note("Headers: " + instead + ".");
        }
    }

    public Headers.Style headers() {
        return policy.settings().get(Policy.HEADERS);
    }

    public List<String> allowedNames() {
        return Deployment.allowedNames(policy);
    }

    public List<AddressRange> allowedRanges() {
        return Deployment.allowedRanges(policy);
    }

    /** The number, if the target can hold it. */
    public long atMost(long most, long value, Rule rule) {
        if (value > most) {
            throw cannot(
                    rule, "needs the number " + Numbers.grouped(value) + ", and the most is " + Numbers.grouped(most));
        }
        return value;
    }

    public InputException cannot(Rule rule, String why) {
        return new InputException(label(rule) + " " + why);
    }

    public static String title(Rule rule) {
        return rule.settings().get(Rule.NAME);
    }

    /** "rule 2 (sliding-log)". */
    public static String label(Rule rule) {
        String title = title(rule);
        return (title.matches("rule \\d+") ? title : Words.quote(title)) + " ("
                + rule.limiter().type().type() + ")";
    }
}
