package dev.ratelab.chart;

import dev.ratelab.model.Outcome;
import java.awt.Color;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.IntBinaryOperator;

/**
 * Every colour of a theme. CSS does not reach AWT paints, so the window's style is made from this too. The outcome
 * colours are Okabe and Ito's, which stay apart for colour-blind readers.
 */
public record Palette(
        Color page,
        Color card,
        Color border,
        Color text,
        Color muted,
        Color offered,
        Color allowed,
        Color delayed,
        Color rejected,
        Color playhead) {
    public static final Palette LIGHT =
            of(0xf6f8fa, 0xffffff, 0xd8dee4, 0x1f2328, 0x636c76, 0x8c959f, 0x0072b2, 0xc98a00, 0xd55e00, 0x6f42c1);
    public static final Palette DARK =
            of(0x0d1117, 0x161b22, 0x30363d, 0xe6edf3, 0x9198a1, 0x6e7681, 0x56b4e9, 0xf0e442, 0xff7f3f, 0xb392f0);

    private static Palette of(int... rgb) {
        Color[] all = Arrays.stream(rgb).mapToObj(Color::new).toArray(Color[]::new);
        return new Palette(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8], all[9]);
    }

    public Color of(Outcome outcome) {
        return switch (outcome) {
            case ALLOWED -> allowed;
            case DELAYED -> delayed;
            case REJECTED -> rejected;
        };
    }

    /** This much of a colour over the card. It is opaque, which paints faster than blending. */
    public Color tint(Color color, double amount) {
        IntBinaryOperator mix = (under, over) -> (int) Math.round(under + (over - under) * amount);
        return new Color(
                mix.applyAsInt(card.getRed(), color.getRed()),
                mix.applyAsInt(card.getGreen(), color.getGreen()),
                mix.applyAsInt(card.getBlue(), color.getBlue()));
    }

    public static String hex(Color color) {
        return String.format(Locale.ROOT, "#%06x", color.getRGB() & 0xffffff);
    }
}
