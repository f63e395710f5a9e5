package dev.ratelab.gui.appearance;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import dev.ratelab.chart.Palette;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import javafx.application.Application;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.StringBinding;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.css.PseudoClass;
import javafx.scene.Parent;

/** The theme and the text size, for both the controls and the charts. */
public final class Appearance {
    private static final int FONT_PIXELS = 13;
    private static final int LARGE_FONT_PIXELS = 17;

    private final BooleanProperty dark;
    private final BooleanProperty large;
    private final BooleanProperty cardsFolded = new SimpleBooleanProperty();
    private final StringBinding style;

    public Appearance(UserPreferences prefs) {
        dark = prefs.flag("dark");
        large = prefs.flag("large");
        style = Bindings.createStringBinding(this::rootStyle, dark, large, WindowFont.FAMILY);
    }

    public BooleanProperty darkProperty() {
        return dark;
    }

    /** Presentation mode: everything larger, for a projector. */
    public BooleanProperty largeProperty() {
        return large;
    }

    /** Changes whenever the theme, the font or the text size changes. */
    public ObservableValue<String> changes() {
        return style;
    }

    /** Whether the cards are folded away, which gives the lanes their room. */
    public BooleanProperty cardsFoldedProperty() {
        return cardsFolded;
    }

    public Palette palette() {
        return dark.get() ? Palette.DARK : Palette.LIGHT;
    }

    /** How many pixels one unit of a drawing takes. */
    public double scale() {
        return large.get() ? (double) LARGE_FONT_PIXELS / FONT_PIXELS : 1;
    }

    /** Styles the root of a window, and keeps it styled when the theme or the text size changes. */
    public void applyTo(Parent root) {
        root.getStylesheets()
                .add(Objects.requireNonNull(Appearance.class.getResource("/dev/ratelab/gui/ratelab.css"))
                        .toExternalForm());
        root.styleProperty().bind(style);
        large.subscribe(now -> root.pseudoClassStateChanged(PseudoClass.getPseudoClass("large"), now));
    }

    /** Loads the font, and gives JavaFX's controls the theme from now on. JavaFX must be running. */
    public void install() {
        WindowFont.load();
        dark.subscribe(on -> Application.setUserAgentStylesheet(
                (on ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheet()));
    }

    private String rootStyle() {
        Palette palette = palette();
        return Map.of(
                                "page",
                                palette.page(),
                                "card",
                                palette.card(),
                                "border",
                                palette.border(),
                                "muted",
                                palette.muted(),
                                "allowed",
                                palette.allowed(),
                                "delayed",
                                palette.delayed(),
                                "rejected",
                                palette.rejected(),
                                "playhead",
                                palette.playhead())
                        .entrySet()
                        .stream()
                        .map(entry -> "-lab-" + entry.getKey() + ":" + Palette.hex(entry.getValue()) + ";")
                        .collect(Collectors.joining())
                + "-fx-font-family:'" + WindowFont.FAMILY.get() + "';-fx-font-size:"
                + (large.get() ? LARGE_FONT_PIXELS : FONT_PIXELS) + "px;";
    }
}
