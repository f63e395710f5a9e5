package dev.ratelab.gui.appearance;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import dev.ratelab.chart.Palette;
import java.awt.Color;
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

    /** The dark theme, and large text for a projector. */
    public final BooleanProperty dark, large;

    /** Whether the cards are folded away, which gives the lanes their room. */
    public final BooleanProperty cardsFolded = new SimpleBooleanProperty();

    private final StringBinding style;

    public Appearance(UserPreferences prefs) {
        dark = prefs.flag("dark");
        large = prefs.flag("large");
        style = Bindings.createStringBinding(this::rootStyle, dark, large, WindowFont.FAMILY);
    }

    /** Changes whenever the theme, the font or the text size changes. */
    public ObservableValue<String> changes() {
        return style;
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
        root.getStylesheets().add("/dev/ratelab/gui/ratelab.css");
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
        Palette theme = palette();
        int pixels = large.get() ? LARGE_FONT_PIXELS : FONT_PIXELS;
        String style = "-fx-font-family:'" + WindowFont.FAMILY.get() + "';-fx-font-size:" + pixels + "px;";
        style += color("page", theme.page()) + color("card", theme.card()) + color("border", theme.border());
        style +=
                color("muted", theme.muted()) + color("playhead", theme.playhead()) + color("allowed", theme.allowed());
        return style + color("delayed", theme.delayed()) + color("rejected", theme.rejected());
    }

    private static String color(String name, Color color) {
        return "-lab-" + name + ":" + Palette.hex(color) + ";";
    }
}
