package dev.ratelab.gui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.Lane;
import dev.ratelab.format.Presets;
import dev.ratelab.gui.lanes.SimulateView;
import dev.ratelab.model.Durations;
import dev.ratelab.testing.Desk;
import dev.ratelab.testing.Lab;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.event.Event;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.Slider;
import javafx.scene.control.ToggleButton;
import org.junit.jupiter.api.Test;

/** Edits, undoes, scrubs and changes views at random, without waiting in between, and then checks what is on screen. */
class RandomWalkTest {
    private static final int ROUNDS = 12;
    private static final int ACTIONS = 14;

    private final Random random = new Random(1);

    @Test
    void nothingIsThrownAndNothingStaleStays() {
        try (Desk desk = Desk.open("boundary-burst")) {
            for (int round = 0; round < ROUNDS; round++) {
                String preset = pick(Presets.ids());
                desk.act(() -> desk.main.files().openPreset(preset));
                for (int action = 0; action < ACTIONS; action++) {
                    Desk.get(() -> {
                        pick(actions(desk)).run();
                        return true;
                    });
                }
                desk.act(() -> desk.session.viewProperty().set(View.SIMULATE))
                        .rest(Durations.NEVER)
                        .settle();
                if (Desk.get(() -> desk.session.lab().problemProperty().get().isEmpty())) {
                    assertThat(desk.lanes())
                            .as(preset)
                            .extracting(Lane::summary)
                            .containsExactlyElementsOf(Lab.run(desk.scenario()).lanes());
                }
            }
        }
    }

    private <T> T pick(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    private <T> void withAny(Desk desk, Class<T> type, Consumer<T> action) {
        List<T> found = descendants(desk.stage.getScene().lookup(".cards"))
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
        if (!found.isEmpty()) {
            action.accept(pick(found));
        }
    }

    private static Stream<Node> descendants(Node node) {
        return Stream.concat(
                Stream.of(node),
                node instanceof Parent parent
                        ? parent.getChildrenUnmodifiable().stream().flatMap(RandomWalkTest::descendants)
                        : Stream.empty());
    }

    private List<Runnable> actions(Desk desk) {
        Session session = desk.session;
        SimulateView simulate = desk.main.simulate();
        return List.of(
                () -> withAny(desk, Slider.class, slider -> slider.setValue(random.nextDouble() * 0.6)),
                () -> withAny(desk, Slider.class, slider -> slider.setValue(0)),
                () -> withAny(desk, CheckBox.class, CheckBox::fire),
                () -> withAny(desk, ToggleButton.class, ToggleButton::fire),
                () -> withAny(desk, Button.class, Button::fire),
                () -> withAny(desk, MenuButton.class, menu -> {
                    if (menu.getStyleClass().contains("choice") || menu.getOnShowing() != null) {
                        Optional.ofNullable(menu.getOnShowing())
                                .ifPresent(filler -> filler.handle(new Event(MenuButton.ON_SHOWING)));
                        Optional.of(pick(menu.getItems()))
                                .filter(item ->
                                        !item.isDisable() && !item.getText().endsWith("…"))
                                .ifPresent(MenuItem::fire);
                    }
                }),
                session.document()::undo,
                session.document()::redo,
                () -> session.playback().seek((long) (random.nextDouble()
                        * session.playback().endNanosProperty().get())),
                () -> simulate.timeline().zoomAtPlayhead(pick(List.of(0.001, 0.5, 4.0))),
                () -> simulate.inspector().step(pick(List.of(-1, 1))),
                simulate.inspector()::nextRejection,
                simulate.inspector()::nextDisagreement,
                () -> simulate.send(random.nextBoolean()),
                () -> session.viewProperty().set(pick(List.of(View.SIMULATE, "Compare", "Clients"))));
    }
}
