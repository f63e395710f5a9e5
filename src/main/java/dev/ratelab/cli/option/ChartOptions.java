package dev.ratelab.cli.option;

import dev.ratelab.chart.Charts;
import dev.ratelab.chart.Figure;
import dev.ratelab.chart.Palette;
import dev.ratelab.io.Disk;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that save a command's figure. */
public final class ChartOptions {
    @Option(names = "--chart", paramLabel = "OUT.png")
    private @Nullable Path file;

    @Option(names = "--dark")
    private boolean dark;

    @Nullable
    public Path file() {
        return file;
    }

    /** Refuses a name of another kind before any work is done. */
    public void checkName() {
        if (file != null) {
            Charts.checkName(file);
        }
    }

    public void save(Supplier<Figure> figure) {
        if (file != null) {
            Disk.save(file, Charts.encode(file, figure.get(), dark ? Palette.DARK : Palette.LIGHT));
        }
    }
}
