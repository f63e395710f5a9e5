package dev.ratelab.chart;

import java.awt.Font;
import java.awt.FontFormatException;
import java.awt.font.FontRenderContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The bundled Inter, so that figures and the window look the same on every machine. */
public final class Typeface {
    public static final String FAMILY = "Inter";
    public static final List<String> RESOURCES = List.of(
            "/com/formdev/flatlaf/fonts/inter/Inter-Regular.otf", "/com/formdev/flatlaf/fonts/inter/Inter-Bold.otf");

    private static final FontRenderContext MEASURE = new FontRenderContext(null, true, true);
    private static final Map<Integer, Font> FONTS = new ConcurrentHashMap<>();

    private Typeface() {}

    /** A stretch of text in one font. */
    record Run(String text, Font font) {
        double width() {
            return font.getStringBounds(text, MEASURE).getWidth();
        }
    }

    static double width(String text, int size, boolean bold) {
        return runs(text, size, bold).stream().mapToDouble(Run::width).sum();
    }

    /**
     * The text in fonts that can show it, since a bundled font has no fallback of its own. Everything from the first
     * character of another script to the last stays together, so that a right-to-left name keeps its order.
     */
    static List<Run> runs(String text, int size, boolean bold) {
        Font face = bold ? Faces.BOLD : Faces.REGULAR;
        Font font = FONTS.computeIfAbsent(
                bold ? -size : size, unused -> face.deriveFont(bold ? Font.BOLD : Font.PLAIN, (float) size));
        int from = font.canDisplayUpTo(text);
        if (from < 0) {
            return List.of(new Run(text, font));
        }
        int to = text.length();
        while (font.canDisplay(text.codePointBefore(to))) {
            to = text.offsetByCodePoints(to, -1);
        }
        // A space goes with the run before it, because SVG drops one that leads.
        while (to < text.length() && text.charAt(to) == ' ') {
            to++;
        }
        return Stream.of(
                        new Run(text.substring(0, from), font),
                        new Run(text.substring(from, to), new Font(Font.SANS_SERIF, font.getStyle(), size)),
                        new Run(text.substring(to), font))
                .filter(run -> !run.text().isEmpty())
                .toList();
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
