package dev.ratelab.gui.cards;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.gui.log.LogActions;
import dev.ratelab.gui.session.Session;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Expectation;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CardsViewModelTest {
    private static final long SECOND = Durations.SECOND;

    private final Session session = WindowDriver.sessionWithoutWindow(Lab.scenario(
            "'duration': '20s', 'expect': [{'policy': 'A', 'metric': 'peak', 'is': 'under 99'}]",
            "{'pattern': {'type': 'constant', 'rate': '1/s'}}",
            "{'name': 'A', 'rules': [{'limiter': %s}]}".formatted(Lab.bucket(10, "1/s"))));
    private final CardsViewModel cards = new CardsViewModel(session, new LogActions(session));
    private final SettingsPath rule = cards.policies.path(0).item(Policy.RULES, 0);
    private final ChangesViewModel changes = new ChangesViewModel(cards.edits, rule, Rule.CHANGES);

    private Scenario scenario() {
        return session.scenario();
    }

    private List<String> summaries() {
        return Rule.CHANGES.of(rule.in(scenario().settings())).stream()
                .map(change -> ChangesViewModel.summary(change).english())
                .toList();
    }

    private void set(SettingsPath path, Param<?> param, String text) {
        cards.edits.edit(path.typed(Rule.LIMITER), limiter -> limiter.withText(param, text));
    }

    @Test
    void expectationsFollowARenamedPolicyAndGoWithARemovedOne() {
        assertThat(cards.policies.canRemove()).isFalse();
        cards.policies.duplicate(0);
        cards.policies.rename(0, "B");
        assertThat(cards.policies.items())
                .extracting(CardListViewModel.Item::name)
                .containsExactly("B", "A 2");
        assertThat(scenario().settings().all(Scenario.EXPECT).get(0).find(Expectation.POLICY))
                .contains("B");
        cards.policies.remove(0);
        assertThat(scenario().settings().all(Scenario.EXPECT)).isEmpty();
    }

    @Test
    void aChangeHoldsOnlyWhatDiffersAndSurvivesSaving(@TempDir Path folder) {
        session.playback.setEndNanos(20 * SECOND);
        session.playback.seek(7_400 * Durations.MILLISECOND);
        changes.add();
        assertThat(summaries()).containsExactly("From 7s: nothing differs yet");
        session.document.save(folder.resolve("empty.json"));
        assertThat(ScenarioFile.read(folder.resolve("empty.json"))).isEqualTo(scenario());

        set(changes.openChangePath(), TokenBucket.CAPACITY, "20");
        set(rule, TokenBucket.REFILL, "3/s");
        assertThat(summaries()).containsExactly("From 7s: capacity 20");
        assertThat(new Rule(rule.in(scenario().settings())).limiter().settings().get(TokenBucket.CAPACITY))
                .isEqualTo(10);
        assertThat(changes.openChangePath()
                        .typed(Rule.LIMITER)
                        .in(scenario().settings())
                        .text(TokenBucket.REFILL))
                .isEqualTo("3/s");
        session.document.save(folder.resolve("s.json"));
        assertThat(ScenarioFile.read(folder.resolve("s.json"))).isEqualTo(scenario());
    }

    @Test
    void aChangeStaysOpenWhenItMovesPastAnother() {
        changes.add();
        changes.moveTo("10s");
        set(changes.openChangePath(), TokenBucket.CAPACITY, "20");
        changes.add();
        changes.moveTo("5s");
        set(changes.openChangePath(), TokenBucket.CAPACITY, "5");
        changes.moveTo("15s");
        assertThatThrownBy(() -> changes.moveTo("soon")).isInstanceOf(InputException.class);
        set(changes.openChangePath(), TokenBucket.CAPACITY, "6");
        assertThat(summaries()).containsExactly("From 10s: capacity 20", "From 15s: capacity 6");

        changes.remove(0);
        changes.remove(0);
        assertThat(rule.in(scenario().settings()).has(Rule.CHANGES)).isFalse();
    }
}
