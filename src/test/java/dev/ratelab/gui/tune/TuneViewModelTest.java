package dev.ratelab.gui.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.analysis.tune.TuningResult;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.gui.session.Session;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Spec;
import dev.ratelab.report.TuneJson;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.WindowDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TuneViewModelTest {
    private static final String BURSTS = Lab.json(
            "'duration': '2m'",
            "{'pattern': {'type': 'bursts', 'at': ['0s', '1m'], 'size': 337}}",
            Lab.policy(Lab.bucket(5, "1/s")));

    @TempDir
    Path folder;

    private final Session session = WindowDriver.sessionWithoutWindow(Lab.parse(BURSTS));
    private final TuneViewModel model = new TuneViewModel(session, () -> {});

    private Spec<Algorithm> limiter() {
        return model.present().orElseThrow();
    }

    private TuningResult result() {
        return model.work().orElseThrow().result.orElseThrow();
    }

    private String commandLine(String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("s.json"), BURSTS);
        return Shell.run(Stream.concat(
                                Stream.of("tune", file, "--json", "--grid", folder.resolve("grid.csv")),
                                Stream.of(options))
                        .toArray())
                .out();
    }

    @Test
    void theSameQuestionGetsTheCommandLinesAnswer() throws IOException {
        model.shown(true);
        assertThat(TuneJson.write(result())).isEqualTo(commandLine());

        model.form.typeRange(limiter(), 0, "1..2000");
        model.form.typeRange(limiter(), 1, "6/s,9/s");
        assertThat(TuneJson.write(result()))
                .isEqualTo(commandLine("--vary", "capacity=1..2000", "--vary", "refill=6/s,9/s"));
        // 1% of 674 requests lets each burst lose 3. The map has no row for that capacity.
        assertThat(result().solution()
                        .feasible()
                        .orElseThrow()
                        .optimum()
                        .limiter()
                        .describe())
                .isEqualTo("capacity 334, refill 6/s");
        assertThat(model.ranges().get(0).shown()).doesNotContain("334");
    }

    @Test
    void applyingASettingKeepsTheStudyAndAnotherGoalDoesNot() {
        model.shown(true);
        model.form.typeRange(limiter(), 0, "1..500");
        model.form.typeRange(limiter(), 1, "6/s");
        TuningResult first = result();
        SolutionViewModel.cards(model).get(0).action().run();
        assertThat(limiter().describe()).isEqualTo("capacity 400, refill 6/s");
        assertThat(result()).isSameAs(first);
        assertThat(SolutionViewModel.cards(model).get(0).role()).isEqualTo(SolutionViewModel.Role.APPLIED);
        assertThat(model.work().orElseThrow().present.orElseThrow().value(Measure.REJECTED))
                .isZero();

        model.form.chooseColour(Measure.CLIENTS_AFFECTED);
        assertThat(result()).isSameAs(first);
        model.form.typeGoal(Goals.PEAK, "10");
        assertThat(SolutionViewModel.cards(model))
                .extracting(SolutionViewModel.Card::id)
                .startsWith("infeasible", "nearest");
    }

    @Test
    void choosingTheOtherAxisSwapsThemAndABadRangeChangesNothing() {
        model.form.chooseParam(limiter(), 0, Optional.of("refill"));
        assertThat(model.form.varied(limiter())).containsExactly("refill", "capacity");
        assertThatThrownBy(() -> model.form.typeRange(limiter(), 1, "9..1")).hasMessageContaining("reversed");
        assertThat(model.form.range("capacity")).isEmpty();
        assertThat(model.work()).as("a hidden view does no work").isEmpty();
    }

    @Test
    void theKeyboardStartsAtThePresentSettingAndStopsAtTheEdge() {
        model.shown(true);
        model.form.typeRange(limiter(), 0, "1,5,337");
        model.form.typeRange(limiter(), 1, "1/s,6/s");
        MapViewModel map = new MapViewModel();
        map.show(model.drawing().orElseThrow());
        map.move(1, 0);
        assertThat(map.reading().english().lines())
                .contains(
                        "capacity 5, refill 6/s",
                        "Legitimate requests rejected: 98.5% (over the goal)",
                        "Rejects nothing from capacity 337");
        map.move(1, 5);
        assertThat(map.setting().map(Spec::describe)).contains("capacity 337, refill 6/s");
    }
}
