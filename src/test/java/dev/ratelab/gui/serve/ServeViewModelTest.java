package dev.ratelab.gui.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Durations;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Web;
import dev.ratelab.testing.WindowDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeViewModelTest {
    private final ServeViewModel model = new ServeViewModel(WindowDriver.sessionWithoutWindow(
            Web.policies(Lab.policy(Lab.bucket(2, "1/h")) + "," + Lab.policy(Lab.window("sliding-log", 3, "1h")))));
    private final ServeOptionsViewModel options = model.options;

    @AfterEach
    void close() {
        model.close();
    }

    @Test
    void theStatusFollowsAServerFromStartToStop() {
        options.textProperty(ServeOptions.PORT).set("0");
        model.startOrStop();
        ServeViewModel.Status idle = model.status(0);
        assertThat(idle.totals().english()).isEqualTo("waiting for the first request");
        assertThat(idle.hasLog()).isFalse();

        String url = idle.address().english();
        assertThat(Web.statuses(4, url)).containsExactly(200, 200, 429, 429);
        assertThat(model.status(2 * Durations.SECOND).totals().english()).isEqualTo("2/s · 4 requests");

        model.serve("Sliding log");
        assertThat(Web.statuses(4, url, "X-API-Key", "new")).containsExactly(200, 200, 200, 429);

        model.startOrStop();
        ServeViewModel.Status stopped = model.status(3 * Durations.SECOND);
        assertThat(stopped.address().english()).isEqualTo("Stopped");
        assertThat(stopped.totals().english()).isEqualTo("8 requests");
        assertThat(stopped.hasLog()).isTrue();
    }

    @Test
    void aBadOptionIsNamedAndNothingStarts() {
        options.textProperty(ServeOptions.PORT).set("70000");
        model.startOrStop();
        assertThat(model.running.get()).isFalse();
        assertThat(model.status(0).problem().english()).startsWith("The server did not start: port: ");
    }

    @ParameterizedTest
    @CsvSource({
        "redis://app:a%40b@127.0.0.1, redis://app:@127.0.0.1",
        "redis://:a%40b@127.0.0.1, redis://127.0.0.1",
        "redis://a%40b@127.0.0.1, redis://127.0.0.1"
    })
    void aPastedPasswordIsHiddenAndStillUsed(String pasted, String shown) {
        options.textProperty(ServeOptions.REDIS).set(pasted);
        assertThat(options.hidePassword()).isTrue();
        assertThat(options.textProperty(ServeOptions.REDIS).get()).isEqualTo(shown);
        assertThat(options.parse().settings().get(ServeOptions.REDIS).password())
                .contains("a@b");
    }
}
