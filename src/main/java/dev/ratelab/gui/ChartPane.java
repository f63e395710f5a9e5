package dev.ratelab.gui;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Charts;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Pen;
import dev.ratelab.chart.Typeface;
import java.awt.BasicStroke;
import java.awt.geom.AffineTransform;
import javafx.beans.value.ChangeListener;
import javafx.beans.value.WeakChangeListener;
import javafx.scene.layout.Region;
import org.jfree.chart.fx.ChartCanvas;
import org.jspecify.annotations.Nullable;

/** Shows a {@link Drawing} in the window's look, and draws it again only when it, its size or the look changes. */
public final class ChartPane extends Region {
    private static final java.awt.Font UNUSED_FONT = new java.awt.Font(Typeface.FAMILY, java.awt.Font.PLAIN, 1);
    private static final BasicStroke UNUSED_STROKE =
            new BasicStroke(99, BasicStroke.CAP_SQUARE, BasicStroke.JOIN_BEVEL);

    /** Any scale at all stops glyphs from being snapped to whole pixels, which runs small words together. */
    private static final double UNSNAPPED = 1.00001;

    private final Look look;
    private final ChartCanvas canvas;
    private Drawing drawing = Drawing.BLANK;
    private @Nullable Object content;
    private boolean stale;
    private boolean resizing;

    // Held here, because the look listens weakly and outlives panes.
    private final ChangeListener<String> restyled = (unused, before, now) -> invalidate();

    public ChartPane(Look look) {
        this.look = look;
        canvas = new ChartCanvas(Charts.of((graphics, area) -> {
            if (!resizing) {
                // The bridge skips a setting that it thinks is in force, but the canvas forgets them after each draw.
                graphics.setFont(UNUSED_FONT);
                graphics.setColor(java.awt.Color.MAGENTA);
                graphics.setStroke(UNUSED_STROKE);
                AffineTransform plain = graphics.getTransform();
                graphics.scale(look.scale() * UNSNAPPED, look.scale());
                drawing.draw(new Pen(graphics, look.palette()), box());
                graphics.setTransform(plain);
            }
        }));
        // Its own handlers would redraw the chart on every click; gestures belong to the pane.
        canvas.setMouseTransparent(true);
        canvas.setManaged(false);
        getChildren().add(canvas);
        setMinSize(0, 0);
        look.changes().addListener(new WeakChangeListener<>(restyled));
    }

    /** Draws at once if the pane has its size, and so costs no layout of the window. */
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

    /** The pane in the drawing's own units, which are pixels divided by {@link Look#scale}. */
    public Box box() {
        return new Box(0, 0, getWidth() / look.scale(), getHeight() / look.scale());
    }

    private void invalidate() {
        stale = true;
        requestLayout();
    }

    @Override
    protected void layoutChildren() {
        if (canvas.getWidth() != getWidth() || canvas.getHeight() != getHeight()) {
            // The canvas redraws itself for each dimension.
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
