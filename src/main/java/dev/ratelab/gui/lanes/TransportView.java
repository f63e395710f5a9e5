package dev.ratelab.gui.lanes;

import atlantafx.base.controls.ProgressSliderSkin;
import dev.ratelab.gui.Playback;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.math.BigDecimal;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Slider;
import javafx.scene.layout.Region;
import javafx.scene.text.Text;
import javafx.util.StringConverter;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The bottom bar: playing, stepping, scrubbing, zooming and sending by hand. */
final class TransportView {
    final Region root;
    private final Playback playback;
    private final SimulateView simulate;
    private boolean following;

    @FXML
    private Button play;

    @FXML
    private ComboBox<Double> speed;

    @FXML
    private Text clock;

    @FXML
    private Slider scrubber;

    @SuppressWarnings("NullAway.Init") // FXML sets the fields.
    TransportView(Session session, SimulateView simulate) {
        this.simulate = simulate;
        playback = session.playback();
        root = Ui.load(this, Region.class);
        root.disableProperty().bind(session.concealedProperty());
        root.lookupAll(".icon").forEach(node -> Ui.named((Control) node, node.getAccessibleText()));
        playback.playingProperty().subscribe(playing -> {
            play.setText(playing ? "Pause" : "Play");
            play.setGraphic(new FontIcon(playing ? Feather.PAUSE : Feather.PLAY));
        });
        addSpeeds();
        playback.nanosProperty().subscribe(unused -> showTime());
        playback.endNanosProperty().subscribe(unused -> showTime());
        scrubber.setSkin(new ProgressSliderSkin(scrubber));
        scrubber.valueProperty().addListener((unused, before, now) -> {
            if (!following) {
                playback.seek(
                        now.doubleValue() >= 1
                                ? Durations.NEVER
                                : (long) (now.doubleValue()
                                        * playback.endNanosProperty().get()));
            }
        });
        scrubber.pressedProperty().addListener((unused, before, pressed) -> playback.pause());
    }

    private void addSpeeds() {
        speed.getItems().setAll(Playback.SPEEDS);
        speed.setConverter(new StringConverter<>() {
            @Override
            public String toString(@Nullable Double value) {
                return value == null ? "" : Numbers.plain(BigDecimal.valueOf(value)) + "×";
            }

            @Override
            public Double fromString(String text) {
                String number = text.replaceAll("[x×\\s]", "");
                double typed = number.matches("\\d*\\.?\\d+") ? Double.parseDouble(number) : 0;
                return typed > 0
                        ? Math.min(typed, 1e8)
                        : playback.speedProperty().get();
            }
        });
        playback.speedProperty().subscribe(now -> speed.setValue(now.doubleValue()));
        speed.valueProperty().subscribe(now -> playback.speedProperty().set(now));
    }

    private void showTime() {
        long endNanos = playback.endNanosProperty().get();
        long stepNanos = endNanos < 10 * Durations.MINUTE
                ? 10 * Durations.MILLISECOND
                : endNanos < Durations.HOUR ? Durations.SECOND : Durations.MINUTE;
        // Unmanaged text, because a label would lay out the whole window on every frame.
        clock.setText(Durations.clock(playback.nanos(), stepNanos) + " / " + Durations.brief(endNanos));
        double pixels = Math.max(1, scrubber.getWidth());
        following = true;
        scrubber.setValue(
                playback.playingProperty().get() && !playback.atEnd()
                        ? Math.floor(pixels * playback.nanos() / endNanos) / pixels
                        : (double) playback.nanos() / endNanos);
        following = false;
    }

    @FXML
    void rewind() {
        playback.seek(0);
    }

    @FXML
    void back() {
        simulate.inspector().step(-1);
    }

    @FXML
    void toggle() {
        playback.toggle();
    }

    @FXML
    void step() {
        simulate.inspector().step(1);
    }

    @FXML
    void zoomIn() {
        simulate.timeline().zoomAtPlayhead(0.5);
    }

    @FXML
    void zoomOut() {
        simulate.timeline().zoomAtPlayhead(2);
    }

    @FXML
    void showAll() {
        simulate.timeline().showAll();
    }

    @FXML
    void sendOne() {
        simulate.send(false);
    }

    @FXML
    void sendBurst() {
        simulate.send(true);
    }
}
