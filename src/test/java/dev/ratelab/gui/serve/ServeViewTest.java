package dev.ratelab.gui.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.gui.session.Prompts;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.serve.RateLimitServer;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Web;
import dev.ratelab.testing.WindowDriver;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import javafx.scene.Node;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.stage.WindowEvent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.testfx.robot.Motion;

/** The Serve view in the real window, with real requests. */
@Tag("slow")
class ServeViewTest {
    private final WindowDriver desk = WindowDriver.open(
            Lab.scenario(
                    "'duration': '1s'",
                    "{'pattern': {'type': 'constant', 'rate': '5/s'}}",
                    Lab.policy(Lab.bucket(2, "1/h")),
                    Lab.policy(Lab.window("sliding-log", 1, "1h"))),
            1600,
            960);

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        desk.close();
    }

    private void start(String port) {
        desk.show(ViewTab.SERVE);
        TextField field = desk.find("#serve-port", TextField.class);
        desk.act(() -> field.setText(port)).click("#serve-toggle").settle();
    }

    private boolean showsLane(String words) {
        return desk.stage.getScene().getRoot().lookupAll(".time-track").stream()
                .anyMatch(lane -> String.valueOf(lane.getAccessibleText()).startsWith(words));
    }

    @Test
    void servesDrawsFollowsAnEditAndSaves() throws IOException {
        start("0");
        String url = desk.texts("#serve-address").get(0);
        assertThat(url).startsWith("http://127.0.0.1:");
        assertThat(Web.statuses(3, url)).containsExactly(200, 200, 429);
        desk.await(() -> showsLane("Token bucket, serving: 2 allowed, 0 delayed, 1 rejected")
                && showsLane("Sliding log, shadow: 1 allowed, 0 delayed, 2 rejected"));

        desk.type("Token bucket", "capacity", "3");
        assertThat(Web.statuses(2, url)).containsExactly(200, 429);

        desk.files.add(folder.resolve("test.js"));
        desk.click("#serve-load-test-k6").settle();
        assertThat(folder.resolve("test.js"))
                .content()
                .contains(url.replaceFirst("/$", "\""), "allowed: 3, delayed: 0, rejected: 2");

        desk.click("#serve-toggle").settle();
        assertThatThrownBy(() -> Web.get(url)).hasCauseInstanceOf(IOException.class);
        desk.files.add(folder.resolve("live.csv"));
        desk.click("#serve-save-log").settle();
        assertThat(Files.readAllLines(folder.resolve("live.csv"))).hasSize(6);
    }

    @Test
    void aBusyPortIsExplainedAndAPastedPasswordIsHidden() {
        try (RateLimitServer other = Web.serve(Lab.policy(Lab.bucket(1, "1/s")))) {
            start("" + URI.create(other.url()).getPort());
            assertThat(desk.texts(".problem")).anyMatch(text -> text.contains("the port is in use"));
        }
        desk.click("#serve-options");
        TextField uri = desk.find("#serve-redis", TextField.class);
        desk.act(() -> uri.setText("redis://app:hunter%32@127.0.0.1:0")).settle();
        assertThat(WindowDriver.<String>get(uri::getText)).isEqualTo("redis://app:@127.0.0.1:0");
        assertThat(desk.find(".password-field", PasswordField.class).getText()).isEqualTo("hunter2");
    }

    private String serveThreeRequests() {
        start("0");
        String url = desk.texts("#serve-address").get(0);
        Web.statuses(3, url);
        desk.await(() -> showsLane("Sliding log, shadow: 1 allowed, 0 delayed, 2 rejected"));
        return url;
    }

    @Test
    void anUnsavedLiveLogIsKeptUnlessItIsGivenUp() throws IOException {
        serveThreeRequests();
        desk.click("#serve-toggle");
        desk.answers.add(Prompts.Unsaved.CANCEL);
        desk.click("#serve-toggle");
        assertThat(desk.texts("#serve-address")).containsExactly("Stopped");

        desk.answers.add(Prompts.Unsaved.CANCEL);
        desk.act(() -> desk.stage.fireEvent(new WindowEvent(desk.stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        assertThat(WindowDriver.get(desk.stage::isShowing)).isTrue();

        desk.answers.add(Prompts.Unsaved.SAVE);
        desk.files.add(folder.resolve("kept.csv"));
        desk.click("#serve-toggle");
        assertThat(Files.readAllLines(folder.resolve("kept.csv"))).hasSize(4);

        desk.answers.add(Prompts.Unsaved.CANCEL);
        desk.click("#serve-toggle");
        assertThat(desk.answers).as("a saved log is not asked about").hasSize(1);
        assertThat(desk.texts("#serve-address").get(0)).startsWith("http://");
    }

    @Test
    void aLiveRequestIsExplainedZoomedInOnAndReplayed() {
        serveThreeRequests();
        desk.click("#serve-toggle");
        Node plot = desk.find(".lanes .plot", Node.class);
        // Far to the right of the last request, which is therefore the nearest.
        desk.robot.clickOn(WindowDriver.get(() -> plot.localToScreen(700, 80)), Motion.DIRECT);
        desk.settle();
        assertThat(desk.texts("#inspector"))
                .contains("Rejected: not enough tokens")
                .anyMatch(text -> text.startsWith("Request 2 at"));

        desk.click("#serve-back-to-now");
        assertThat(desk.texts(".page")).doesNotContain("Back to now");
        desk.robot
                .drag(WindowDriver.get(() -> plot.localToScreen(20, 80)))
                .dropTo(WindowDriver.get(() -> plot.localToScreen(90, 80)));
        assertThat(desk.settle().texts(".page")).contains("Back to now");

        desk.files.add(folder.resolve("live.csv"));
        desk.click("#serve-replay").rest(0);
        assertThat(desk.lanes()).extracting(lane -> lane.summary().rejected()).containsExactly(1L, 2L);
    }
}
