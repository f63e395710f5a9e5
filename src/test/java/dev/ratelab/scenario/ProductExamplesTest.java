package dev.ratelab.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The product presets and lessons show the figures that they state. */
class ProductExamplesTest {
    /** Each lane as allowed/delayed/rejected. */
    private static String outcomes(Scenario scenario) {
        return Lab.run(scenario).lanes().stream()
                .map(lane -> lane.allowed() + "/" + lane.delayed() + "/" + lane.rejected())
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource({
        "nginx-per-minute, 1/0/9 1/5/4 6/0/4",
        "nginx-two-stage, 9/4/2 1/12/2",
        "nginx-rounding, 10/0/10 20/0/0",
        "nginx-same-millisecond, 587/0/385",
        "guava-next-caller-pays, 21/0/100 120/0/1"
    })
    void preset(String id, String expected) {
        assertThat(outcomes(Presets.load(id))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"nginx-burst, 1/0/14 1/12/2 13/0/2 9/4/2", "five-products, 3/0/22 5/0/20 20/0/5 17/3/5 10/0/15"})
    void lesson(String id, String expected) {
        assertThat(outcomes(LessonFile.load(id).scenario())).isEqualTo(expected);
    }
}
