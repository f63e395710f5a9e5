package dev.ratelab.gui.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.compare.PolicyDiff;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CompareViewModelTest {
    /** Six requests arrive at once, so a window that allows n of them refuses 6 - n. */
    private final Session session = WindowDriver.sessionWithoutWindow(Lab.scenario(
            "",
            "{'client': 'ann', 'pattern': {'type': 'bursts', 'at': '1s', 'size': 6}}",
            "{'name': 'A', 'rules': [{'limiter': %s}]}".formatted(Lab.window("fixed-window", 5, "10s"))));

    private final CompareViewModel model = new CompareViewModel(session);

    private void setLimit(long limit) {
        SettingsPath limiter =
                Scenario.ROOT.item(Scenario.POLICIES, 0).item(Policy.RULES, 0).typed(Rule.LIMITER);
        session.document.edit(limiter, settings -> settings.with(Algorithm.LIMIT, limit));
    }

    @Test
    void anEditedPolicyIsComparedWithItselfAsItWas() {
        session.show(ViewTab.COMPARE);
        assertThat(model.diff.diff.get()).isEmpty();
        setLimit(3);
        assertThat(List.of(model.diff.from.get(), model.diff.to.get())).containsExactly("A as it was", "A");
        model.diff.listRequests(model.diff.diff.get().orElseThrow().clients().get(0));
        assertThat(model.diff.requests).extracting(PolicyDiff.Change::id).containsExactly(3, 4);
        assertThat(model.diff.requestsCaption.get().english()).isEqualTo("2 requests of ann");
    }

    @Test
    void thePairThatTheUserChoseStaysThroughEdits() {
        session.show(ViewTab.COMPARE);
        setLimit(3);
        model.diff.from.set("A");
        model.diff.to.set("A as it was");
        setLimit(2);
        assertThat(model.diff.diff.get().orElseThrow().total().newlyAdmitted()).isEqualTo(3);
    }

    @Test
    void nothingIsKeptWhileTheViewIsBehind() {
        session.show(ViewTab.COMPARE);
        assertThat(model.comparison.get().orElseThrow().rows())
                .singleElement()
                .matches(row -> row.get(0).equals("A"));
        session.show(ViewTab.SIMULATE);
        setLimit(3);
        assertThat(List.of(model.comparison.get(), model.results.get(), model.diff.diff.get()))
                .allMatch(Optional::isEmpty);
    }
}
