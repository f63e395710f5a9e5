package dev.ratelab.gui.lanes;

import atlantafx.base.controls.ProgressSliderSkin;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Playback;
import dev.ratelab.gui.session.Session;
import dev.ratelab.text.Message;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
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
    private final TransportViewModel model;

    /** True while the playback moves the scrubber, so that the move is not taken for the user's. */
    private boolean followingPlayback;

    @FXML
    private Button play;

    @FXML
    private ComboBox<Double> speed;

    @FXML
    private Text clock;

    @FXML
    private Slider scrubber;

    TransportView(Session session, SimulateViewModel simulate) {

        playback = session.playback;
        model = new TransportViewModel(playback);
        root = Ui.load(this, Region.class);
        root.disableProperty().bind(session.concealed);
        playback.playingProperty().subscribe(playing -> {
            Ui.showText(play, Message.of(playing ? "gui.lanes.transport.pause" : "gui.lanes.transport.play"));
            play.setGraphic(new FontIcon(playing ? Feather.PAUSE : Feather.PLAY));
        });
        Ui.onClick(root, "rewind", () -> playback.seek(0));
        Ui.onClick(root, "back", () -> simulate.inspector.step(-1));
        Ui.onClick(root, "play", playback::toggle);
        Ui.onClick(root, "step", () -> simulate.inspector.step(1));
        Ui.onClick(root, "zoom-in", () -> simulate.timeline.zoomAtPlayhead(0.5));
        Ui.onClick(root, "zoom-out", () -> simulate.timeline.zoomAtPlayhead(2));
        Ui.onClick(root, "whole-run", simulate.timeline::showAll);
        Ui.onClick(root, "send-request", () -> simulate.send(false));
        Ui.onClick(root, "send-burst", () -> simulate.send(true));
        addSpeeds();
        playback.nanosProperty().subscribe(unused -> showTime());
        playback.endNanosProperty().subscribe(unused -> showTime());
        scrubber.setSkin(new ProgressSliderSkin(scrubber));
        scrubber.valueProperty().subscribe((before, position) -> {
            if (!followingPlayback) {
                model.seek(position.doubleValue());
            }
        });
        scrubber.pressedProperty().subscribe((before, pressed) -> playback.pause());
    }

    private void addSpeeds() {
        speed.getItems().setAll(Playback.SPEEDS);
        speed.setConverter(new StringConverter<>() {
            @Override
            public String toString(@Nullable Double value) {
                return value == null ? "" : TransportViewModel.formatSpeed(value);
            }

            @Override
            public Double fromString(String text) {
                return model.parseSpeed(text);
            }
        });
        playback.speed.subscribe(now -> speed.setValue(now.doubleValue()));
        speed.valueProperty().subscribe(now -> playback.speed.set(now));
    }

    private void showTime() {
        clock.setText(model.clock());
        followingPlayback = true;
        scrubber.setValue(model.position(scrubber.getWidth()));
        followingPlayback = false;
    }
}
