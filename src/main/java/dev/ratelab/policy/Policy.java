package dev.ratelab.policy;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Param;
import dev.ratelab.model.Part;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A named set of rules that a request must all pass. */
public record Policy(Settings settings) {
    /** How several rules are charged. */
    public enum Charge {
        TOGETHER,
        IN_ORDER
    }

    public static final Param<String> NAME = Param.optional(
            "name", Kinds.TEXT, "Names the policy in lanes and reports. Without it, its first limiter does.");
    public static final Param<Boolean> ENABLED = Param.withDefault(
            "enabled", Kinds.FLAG, true, "A policy that is switched off passes everything uncounted.");
    public static final Param<List<Allowed>> ALLOW = Param.optional(
            "allow",
            new Kind.Several<>(new Kind.Phrase<>("names, addresses or CIDR ranges", Allowed::parse)),
            "Clients and addresses that pass uncounted.");
    public static final Param<Headers.Style> HEADERS =
            Param.choice("headers", Headers.Style.LEGACY, "The style of the rate-limit response headers.");
    public static final Param<Charge> CHARGE = Param.choice(
            "charge",
            Charge.TOGETHER,
            "With in-order, rules are charged one by one up to the first refusal, as chained middleware does.");
    public static final Part.Group CLUSTER =
            new Part.Group("cluster", Cluster.SECTION, "Enforces the policy on several servers.");
    public static final Part.Many ALERTS = new Part.Many(
            "alerts", Alert.SECTION, false, 16, "Thresholds that are marked on the timeline when crossed.");
    public static final Part.Many RULES = new Part.Many(
            "rules", Rule.SECTION, true, Limits.RULES, "A request passes only if every rule that matches it has room.");
    public static final Param<Boolean> HIDDEN =
            Param.withDefault("hidden", Kinds.FLAG, false, "Leaves the policy out of the run.");
    public static final Section SECTION = Section.of(
                    "policy", NAME, ENABLED, ALLOW, HEADERS, CHARGE, CLUSTER, ALERTS, RULES, HIDDEN)
            .checkedBy(settings -> new Policy(settings).check());

    /** What a backend gets with nothing in front of it. */
    public static final Policy NO_LIMITER =
            new Policy(Settings.NONE.with(NAME, "No limiter").with(ENABLED, false));

    public static Policy of(String name, List<Rule> rules) {
        return new Policy(Settings.NONE.with(NAME, name)).withRules(rules);
    }

    private void check() {
        if (rules().stream().filter(Rule::queues).count() > 1) {
            throw new InputException("a policy can have only one rule with a queue");
        }
        rules().forEach(this::limiterOnNode);
        settings.find(CLUSTER).ifPresent(cluster -> Cluster.check(cluster, rules()));
    }

    public String name() {
        return settings.find(NAME)
                .orElseGet(() -> rules().get(0).limiter().type().title());
    }

    public List<Rule> rules() {
        return settings.all(RULES).stream().map(Rule::new).toList();
    }

    /** The rules that requests meet: none while the policy is switched off. */
    public List<Rule> activeRules() {
        return settings.get(ENABLED) ? rules() : List.of();
    }

    public Policy withRules(List<Rule> rules) {
        return new Policy(
                settings.with(RULES, rules.stream().map(Rule::settings).toList()));
    }

    public List<Alert> alerts() {
        return settings.all(ALERTS).stream().map(Alert::new).toList();
    }

    public boolean hidden() {
        return settings.get(HIDDEN);
    }

    /** How many separate copies of the limiter state there are. */
    public int stores() {
        return settings.find(CLUSTER)
                .filter(cluster -> cluster.get(Cluster.STORE) == Cluster.Store.LOCAL)
                .map(cluster -> cluster.get(Cluster.NODES).intValue())
                .orElse(1);
    }

    /** The rule's limiter as each store runs it. */
    public Spec<Algorithm> limiterOnNode(Rule rule) {
        boolean divide = settings.group(CLUSTER).get(Cluster.DIVIDE);
        return divide ? Cluster.share(rule.limiter(), stores()) : rule.limiter();
    }

    /**
     * The limit that a peak over this span is held against: the tightest rule that meets all of a client's requests,
     * or failing that the tightest global one.
     */
    public Optional<Ceiling> ceiling(long spanNanos) {
        List<Rule> rules = rules();
        return IntStream.range(0, rules.size())
                .filter(i -> rules.get(i).matchesAll()
                        && !rules.get(i).keyedBy(Rule.Key.PATH)
                        && !rules.get(i).keyedBy(Rule.Key.METHOD))
                .mapToObj(i -> rules.get(i)
                        .stated()
                        .map(rate -> new Ceiling(i, rules.get(i).global(), rate.limitIn(spanNanos))))
                .flatMap(Optional::stream)
                .min(Comparator.comparing(
                                (Ceiling ceiling) -> rules.get(ceiling.rule()).dryRun())
                        .thenComparing(Ceiling::global)
                        .thenComparingLong(Ceiling::limit));
    }

    /** The cost that a rule states for a span, for one client or for everyone together. */
    public record Ceiling(int rule, boolean global, long limit) {}
}
