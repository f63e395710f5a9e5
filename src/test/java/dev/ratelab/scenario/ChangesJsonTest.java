package dev.ratelab.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangesJsonTest {
    private static Scenario withChanges(String changes) {
        return Lab.parse(
                "{'policies': [{'rules': [{'limiter': {'type': 'fixed-window', 'limit': 5, 'window': '1m', 'block': '9s'}, 'changes': ["
                        + changes + "]}]}]}");
    }

    private static List<String> limiters(Scenario scenario) {
        return scenario.policies().get(0).rules().get(0).stages().stream()
                .map(rule ->
                        rule.limiter().type().type() + ": " + rule.limiter().describe())
                .toList();
    }

    @Test
    void eachChangeBuildsOnTheEarlierOnesWhateverTheirOrderInTheFile() {
        Scenario scenario = withChanges(
                "{'at': '30s', 'limiter': {'segments': 3}}, {'at': '10s', 'limiter': {'limit': 7, 'block': null}}, {'at': '20s', 'limiter': {'type': 'sliding-segments', 'segments': 2}}");
        assertThat(limiters(scenario))
                .containsExactly(
                        "fixed-window: limit 5, window 1m, block 9s",
                        "fixed-window: limit 7, window 1m",
                        "sliding-segments: limit 7, window 1m, segments 2",
                        "sliding-segments: limit 7, window 1m, segments 3");
        assertThat(Lab.parse(ScenarioFile.write(scenario))).isEqualTo(scenario);
    }

    @Test
    void onlyWhatDiffersIsSaved() {
        Settings rule = withChanges("").policies().get(0).rules().get(0).settings();
        Settings wanted = withChanges("{'at': '0s', 'cost': 2, 'limiter': {'limit': 9, 'block': null}}")
                .policies()
                .get(0)
                .last()
                .rules()
                .get(0)
                .settings();
        Settings changed = Rule.CHANGES.withChange(rule, 3 * Durations.SECOND, wanted);
        assertThat(SettingsJson.write(changed, List.of(Rule.CHANGES), Json.object())
                        .toString()
                        .replace('"', '\''))
                .isEqualTo("{'changes':[{'at':'3s','cost':2,'limiter':{'limit':9,'block':null}}]}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'limiter': {'limit': 1}}                     | changes[0].at: is missing
            {'at': '1s', 'limit': 1}                      | changes[0]: "limit" belongs inside "limiter"
            {'at': '1s', 'limiter': {'limt': 1}}          | changes[0].limiter: unknown field "limt". Did you mean "limit"?
            {'at': '1s', 'limiter': {'limit': 0}}         | changes[0].limiter.limit: must be at least 1
            {'at': '1s', 'limiter': {'type': 'gcra'}}     | changes[0]: limiter: rate: is missing
            {'at': '1s', 'limiter': null}                 | changes[0]: limiter: is missing
            {'at': '1s', 'refund': 'failed', 'limiter': {'type': 'sliding-log'}} | changes[0]: a refund needs a fixed-window
            """)
    void aBadChangeNamesItsPlaceAndCause(String change, String message) {
        assertThatThrownBy(() -> withChanges(change))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("policies[0].rules[0]", message);
    }
}
