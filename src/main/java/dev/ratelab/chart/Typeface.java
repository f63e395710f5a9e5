package dev.ratelab.chart;

import java.awt.Font;
import java.awt.FontFormatException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The bundled Inter, so that figures and the window look the same on every machine. */
public final class Typeface {
    public static final String FAMILY = "Inter";
    public static final List<String> RESOURCES = List.of(
            "/com/formdev/flatlaf/fonts/inter/Inter-Regular.otf", "/com/formdev/flatlaf/fonts/inter/Inter-Bold.otf");

    private static final Map<Integer, Font> FONTS = new ConcurrentHashMap<>();

    private Typeface() {}

    /** A font that can show the text. A bundled font has no fallback of its own for other scripts. */
    static Font of(String text, int size, boolean bold) {
        Font font = FONTS.computeIfAbsent(
                bold ? -size : size,
                unused -> (bold ? Faces.BOLD : Faces.REGULAR).deriveFont(bold ? Font.BOLD : Font.PLAIN, (float) size));
        return font.canDisplayUpTo(text) < 0 ? font : new Font(Font.SANS_SERIF, font.getStyle(), size);
    }

    private static final class Faces {
        static final Font REGULAR = load(RESOURCES.get(0));
        static final Font BOLD = load(RESOURCES.get(1));

        private static Font load(String resource) {
            try (InputStream in = Objects.requireNonNull(Typeface.class.getResourceAsStream(resource))) {
                return Font.createFont(Font.TRUETYPE_FONT, in);
            } catch (IOException | FontFormatException e) {
                throw new IllegalStateException("cannot load " + resource, e);
            }
        }
    }
}
