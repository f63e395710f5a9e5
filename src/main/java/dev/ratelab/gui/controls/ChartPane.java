package dev.ratelab.gui.controls;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Charts;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Pen;
import dev.ratelab.chart.Typeface;
import dev.ratelab.gui.appearance.Appearance;
import dev.ratelab.gui.appearance.WindowFont;
import java.awt.BasicStroke;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.AffineTransform;
import javafx.beans.value.ChangeListener;
import javafx.beans.value.WeakChangeListener;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.layout.Region;
import javafx.scene.text.Font;
import javafx.scene.text.FontWeight;
import org.jfree.chart.fx.ChartCanvas;
import org.jfree.fx.FXGraphics2D;
import org.jspecify.annotations.Nullable;

/** Shows a {@link Drawing} in the window's look, and draws it again only when it, its size or the look changes. */
public final class ChartPane extends Region {
    private static final java.awt.Font UNUSED_FONT = new java.awt.Font(Typeface.FAMILY, java.awt.Font.PLAIN, 1);
    private static final BasicStroke UNUSED_STROKE =
            new BasicStroke(99, BasicStroke.CAP_SQUARE, BasicStroke.JOIN_BEVEL);

    /** At a scale of exactly 1, JavaFX moves each letter to a whole pixel, and small words then run together. */
    private static final double UNSNAPPED = 1.00001;

    private final Appearance look;
    private final ChartCanvas canvas;
    private Drawing drawing = Drawing.BLANK;
    private @Nullable Object content;
    private boolean stale, resizing;

    // The listener is weak so that a pane can be collected. This field keeps it alive until then.
    private final ChangeListener<String> restyled = (unused, before, now) -> {
        stale = true;
        requestLayout();
    };

    public ChartPane(Appearance look) {
        this.look = look;
        canvas = new ChartCanvas(Charts.of((bridge, area) -> {
            if (!resizing) {
                paint(bridge.getRenderingHints());
            }
        }));
        // The canvas's own handlers would redraw the chart on every click, so the pane takes the mouse events.
        canvas.setMouseTransparent(true);
        canvas.setManaged(false);
        getChildren().add(canvas);
        setMinSize(0, 0);
        look.changes().addListener(new WeakChangeListener<>(restyled));
    }

    private void paint(RenderingHints hints) {
        Graphics2D graphics = new CanvasGraphics(canvas.getGraphicsContext2D());
        graphics.setRenderingHints(hints);
        // FXGraphics2D skips a setting that it believes to be in force, so it starts with ones that no drawing uses.
        graphics.setFont(UNUSED_FONT);
        graphics.setColor(java.awt.Color.MAGENTA);
        graphics.setStroke(UNUSED_STROKE);
        AffineTransform plain = graphics.getTransform();
        graphics.scale(look.scale() * UNSNAPPED, look.scale());
        drawing.draw(new Pen(graphics, look.palette()), box());
        graphics.setTransform(plain);
    }

    /** Draws text that JavaFX would show as boxes in a font that has it. */
    private static final class CanvasGraphics extends FXGraphics2D {
        private final GraphicsContext context;

        CanvasGraphics(GraphicsContext context) {
            super(context);
            this.context = context;
        }

        @Override
        public void drawString(String text, float x, float y) {
            Font usual = context.getFont();
            FontWeight weight = getFont().isBold() ? FontWeight.BOLD : FontWeight.NORMAL;
            WindowFont.prepareFor(text)
                    .ifPresent(family -> context.setFont(Font.font(family, weight, usual.getSize())));
            super.drawString(text, x, y);
            context.setFont(usual);
        }
    }

    /** Draws at once if the pane already has its size, so that the window need not be laid out again. */
    public void show(Drawing next) {
        drawing = next;
        content = null;
        stale = true;
        if (!isNeedsLayout()) {
            layoutChildren();
        }
    }

    /** Draws only if what the drawing is made from has changed. */
    public void show(Drawing next, Object madeFrom) {
        if (!madeFrom.equals(content)) {
            show(next);
            content = madeFrom;
        }
    }

    /** The pane in the drawing's own units, which are pixels divided by {@link Appearance#scale}. */
    public Box box() {
        return new Box(0, 0, getWidth() / look.scale(), getHeight() / look.scale());
    }

    @Override
    protected void layoutChildren() {
        if (canvas.getWidth() != getWidth() || canvas.getHeight() != getHeight()) {
            // The canvas would redraw itself twice, once for the width and once for the height.
            resizing = true;
            canvas.setWidth(getWidth());
            canvas.setHeight(getHeight());
            resizing = false;
            stale = true;
        }
        if (stale) {
            stale = false;
            canvas.draw();
        }
    }
}
