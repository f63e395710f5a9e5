package dev.ratelab.gui.cards;

import dev.ratelab.gui.log.LogActions;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.pattern.TrafficPattern;
import java.util.List;
import java.util.Optional;

/** The cards of the open scenario, and the actions that add one. */
public final class CardsViewModel {
    private final Session session;
    final LogActions logs;
    final Edits edits;
    final CardListViewModel sources, policies;

    public CardsViewModel(Session session, LogActions logs) {
        this.session = session;
        this.logs = logs;
        edits = new Edits(session);
        sources = new CardListViewModel(edits, Scenario.TRAFFIC);
        policies = new CardListViewModel(edits, Scenario.POLICIES);
    }

    void renameScenario(String name) {
        edits.restructure(Scenario.ROOT, root -> root.with(Scenario.NAME, name));
    }

    void addPolicy(Algorithm algorithm) {
        addPolicy(algorithm.title().text(), Spec.starter(algorithm));
    }

    void addPolicy(LimiterAlias product) {
        addPolicy(product.title(), product.limiter());
        session.tell(Message.of("gui.cards.cards.addedProduct", product.title(), product.summary()));
    }

    private void addPolicy(String name, Spec<Algorithm> limiter) {
        policies.add(name, Policy.of(name, List.of(Rule.of(limiter))).settings(), root -> root);
    }

    public void addLog() {
        logs.add(session.prompts.openFiles(Message.of("gui.cards.cards.addLogTitle")));
    }

    boolean isLog(int source) {
        return !session.scenario().sources().get(source).logs().isEmpty();
    }

    /** If the traffic has only one client, the new source sends as that client, so that it meets the same limit. */
    public void addSource(TrafficPattern pattern) {
        String name = pattern.title().text();
        Settings source = Source.of(pattern, name).settings();
        Optional<Traffic> single = session.run().map(FinishedRun::traffic).filter(traffic -> traffic.clients() == 1);
        Settings joined =
                single.isPresent() ? source.with(Source.CLIENT, single.get().clientName(0)) : source;
        sources.add(name, joined, root -> withEnd(root, pattern));
    }

    /** A pattern that never ends needs a duration or a log to end the run. This adds a duration if there is neither. */
    private Settings withEnd(Settings root, TrafficPattern added) {
        List<Source> all = new Scenario(root).sources();
        boolean hasLog = all.stream()
                .anyMatch(source -> !source.hidden() && !source.logs().isEmpty());
        if (hasLog
                || root.has(Scenario.DURATION)
                || added.arrivals(added.starter()).endNanos() != Durations.NEVER) {
            return root;
        }
        long endNanos = session.run().map(run -> run.traffic().endNanos()).orElse(0L);
        return root.with(Scenario.DURATION, (endNanos / Durations.MINUTE + 1) * Durations.MINUTE);
    }
}
