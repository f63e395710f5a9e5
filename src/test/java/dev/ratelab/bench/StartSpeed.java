package dev.ratelab.bench;

import dev.ratelab.chart.Palette;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javafx.application.Platform;
import javafx.scene.Scene;

/** From starting the launcher until the controls are on the screen. The benchmark watches a virtual display's memory. */
final class StartSpeed implements Benchmark {
    private static final int WIDTH = 1600;
    private static final int HEIGHT = 960;

    /** The first cards' sliders are here. */
    private static final Patch CARDS =
            new Patch(new java.awt.Rectangle(10, 120, 250, 200), new java.awt.Color(0x0969da));

    /** Timed too, if {@code scripts/package} has built it. */
    private static final Path APPLICATION =
            Path.of("target/app/RateLab/bin/RateLab").toAbsolutePath();

    private record Screen(String display, Path home, IntBuffer pixels) {}

    /** A part of the screen, and the colour that is awaited there. */
    private record Patch(java.awt.Rectangle area, java.awt.Color colour) {
        boolean showsOn(IntBuffer screen) {
            for (int row = area.y; row < area.y + area.height; row += 2) {
                for (int column = area.x; column < area.x + area.width; column += 2) {
                    if (((screen.get(row * WIDTH + column) ^ colour.getRGB()) & 0xffffff) == 0) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    @Override
    public String name() {
        return "start";
    }

    @Override
    public String summary() {
        return "from launch to working controls, against an empty JavaFX window of the same size";
    }

    /** The baseline. Its colour is that of a slider, so that one test finds both. */
    static final class Empty {
        private Empty() {}

        public static void main(String[] args) {
            Platform.startup(() -> {
                javafx.stage.Stage stage = new javafx.stage.Stage();
                stage.setScene(
                        new Scene(new javafx.scene.Group(), WIDTH, HEIGHT, javafx.scene.paint.Color.web(args[0])));
                stage.show();
            });
        }
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path folder = Files.createDirectory(bench.file("screen"));
        Process server = new ProcessBuilder(
                        "Xvfb",
                        "-displayfd",
                        "1",
                        "-noreset",
                        "-fbdir",
                        folder.toString(),
                        "-screen",
                        "0",
                        WIDTH + "x" + HEIGHT + "x24")
                .start();
        try {
            String display = ":" + server.inputReader(StandardCharsets.UTF_8).readLine();
            IntBuffer screen = pixels(folder.resolve("Xvfb_screen0"));
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            List<String> empty = List.of(
                    java,
                    "-cp",
                    System.getProperty("java.class.path"),
                    Empty.class.getName(),
                    Palette.hex(CARDS.colour()));
            List<String> lab = List.of(Path.of("ratelab").toAbsolutePath().toString());
            Screen watched = new Screen(display, folder, screen);
            report(bench, "", lab, empty, watched);
            if (Files.exists(APPLICATION)) {
                report(bench, " of the application", List.of(APPLICATION.toString()), empty, watched);
            }
        } finally {
            server.destroy();
            server.waitFor();
        }
    }

    private static void report(Bench bench, String whose, List<String> lab, List<String> empty, Screen screen)
            throws Exception {
        double[][] seconds = new double[2][1 + 2 * Bench.ROUNDS];
        for (int round = 0; round < seconds[0].length; round++) {
            seconds[0][round] = secondsToShow(lab, screen);
            seconds[1][round] = secondsToShow(empty, screen);
        }
        bench.reportLowest("the controls" + whose, seconds[0], "an empty window", seconds[1], "s");
    }

    private static IntBuffer pixels(Path dump) throws IOException {
        try (FileChannel file = FileChannel.open(dump)) {
            long bytes = (long) WIDTH * HEIGHT * Integer.BYTES;
            return file.map(FileChannel.MapMode.READ_ONLY, file.size() - bytes, bytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asIntBuffer();
        }
    }

    private static double secondsToShow(List<String> command, Screen watched) throws Exception {
        IntBuffer screen = watched.pixels();
        Path home = watched.home();
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("DISPLAY", watched.display());
        builder.environment().put("JAVA_TOOL_OPTIONS", "-Duser.home=" + home + " -Djava.util.prefs.userRoot=" + home);
        long startNanos = System.nanoTime();
        Process process = builder.start();
        while (!CARDS.showsOn(screen)) {
            if (process.waitFor(5, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException(command + " exited " + process.exitValue());
            }
        }
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        process.destroyForcibly().waitFor();
        while (CARDS.showsOn(screen)) {
            Thread.onSpinWait();
        }
        return seconds;
    }
}
