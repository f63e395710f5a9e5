package dev.ratelab.chart;

import dev.ratelab.model.InputException;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.Point2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.plot.Plot;
import org.jfree.chart.plot.PlotRenderingInfo;
import org.jfree.chart.plot.PlotState;
import org.jfree.svg.SVGGraphics2D;
import org.jfree.svg.ViewBox;

/** Puts a {@link Drawing} in a JFreeChart, which the window shows and files are saved from. */
public final class Charts {
    /** PNGs have this many pixels to a unit, so that they stay sharp on a slide. */
    private static final int PNG_SCALE = 2;

    private static final Pattern SVG_TEXT = Pattern.compile("(<text [^>]*font-size: (\\d+)px[^>]*)>([^<]*)</text>");

    private Charts() {}

    /** A chart whose whole plot is drawn by the painter, on a clear background. */
    public static JFreeChart of(BiConsumer<Graphics2D, Box> painter) {
        Plot plot = new Plot() {
            @Override
            public String getPlotType() {
                return "RateLab";
            }

            @Override
            public void draw(
                    Graphics2D graphics, Rectangle2D area, Point2D anchor, PlotState parent, PlotRenderingInfo info) {
                painter.accept(graphics, new Box(area.getX(), area.getY(), area.getWidth(), area.getHeight()));
            }
        };
        JFreeChart chart = new JFreeChart(null, null, plot, false);
        chart.setBackgroundPaint(null);
        chart.setPadding(org.jfree.chart.ui.RectangleInsets.ZERO_INSETS);
        chart.getRenderingHints().put(RenderingHints.KEY_FRACTIONALMETRICS, RenderingHints.VALUE_FRACTIONALMETRICS_ON);
        chart.setTextAntiAlias(true);
        return chart;
    }

    /** Refuses a name that ends in neither .png nor .svg. Call it before long work, to tell the user at once. */
    public static void checkName(Path file) {
        if (!file.toString().matches("(?is).*\\.(png|svg)")) {
            throw InputException.of("chart.problems.fileName").at(file.toString());
        }
    }

    /** The bytes of a PNG or an SVG, whichever the file's name asks for. */
    public static byte[] encode(Path file, Figure figure, Palette palette) {
        checkName(file);
        if (file.toString().matches("(?is).*\\.svg")) {
            return svg(figure, palette).getBytes(StandardCharsets.UTF_8);
        }
        try {
            return ChartUtils.encodeAsPNG(image(figure, palette));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static BufferedImage image(Figure figure, Palette palette) {
        int width = figure.width();
        int height = figure.height();
        return onPage(figure, palette).createBufferedImage(PNG_SCALE * width, PNG_SCALE * height, width, height, null);
    }

    /** An svg element, which is a whole file and can also stand in a page. */
    public static String svg(Figure figure, Palette palette) {
        SVGGraphics2D graphics = new SVGGraphics2D(figure.width(), figure.height());
        graphics.setFontFunction(family -> "Inter, Helvetica, Arial, sans-serif");
        graphics.setGeomDoubleConverter(value -> Double.toString(Math.round(value * 100) / 100.0));
        // The default prefix is the time, which would make each file differ.
        graphics.setDefsKeyPrefix("f" + figure.width() + "x" + figure.height());
        onPage(figure, palette).draw(graphics, new Rectangle2D.Double(0, 0, figure.width(), figure.height()));
        String svg = graphics.getSVGElement(null, true, new ViewBox(0, 0, figure.width(), figure.height()), null, null);
        return SVG_TEXT.matcher(svg).replaceAll(Charts::withLength) + "\n";
    }

    /** Fixes the width of a text, so that it does not overlap its neighbours in a viewer that lacks the Inter font. */
    private static String withLength(MatchResult element) {
        boolean bold = element.group(1).contains("bold");
        String text = StringEscapeUtils.unescapeXml(element.group(3)).strip();
        double width = Typeface.width(text, Integer.parseInt(element.group(2)), bold);
        return "$1 textLength='" + Math.round(width * 10) / 10.0 + "' lengthAdjust='spacingAndGlyphs'>$3</text>";
    }

    private static JFreeChart onPage(Figure figure, Palette palette) {
        JFreeChart chart = of((graphics, box) -> figure.drawing().draw(new Pen(graphics, palette), box));
        chart.setBackgroundPaint(palette.page());
        return chart;
    }
}
