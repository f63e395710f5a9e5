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

/** From starting the launcher until a chart is on the screen, which is watched through a virtual display's memory. */
final class StartSpeed implements Benchmark {
    private static final int WIDTH = 1600;
    private static final int HEIGHT = 960;

    /** A patch of the screen that holds nothing but lanes. */
    private static final int FIRST_ROW = 300;

    private static final int LAST_ROW = 400;
    private static final int FIRST_COLUMN = 600;
    private static final int LAST_COLUMN = 1400;

    @Override
    public String name() {
        return "start";
    }

    @Override
    public String summary() {
        return "from launch to the first chart, against an empty JavaFX window of the same size";
    }

    /** The baseline. Its colour is that of an allowed request, so that one test finds both. */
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
                    Palette.hex(Palette.LIGHT.allowed()));
            List<String> lab = List.of(Path.of("ratelab").toAbsolutePath().toString());
            double[][] seconds = new double[2][1 + 2 * Bench.ROUNDS];
            for (int round = -1; round < seconds[0].length; round++) {
                seconds[0][Math.max(0, round)] = secondsToShow(lab, display, folder, screen);
                seconds[1][Math.max(0, round)] = secondsToShow(empty, display, folder, screen);
            }
            bench.report("the first chart", Bench.median(seconds[0]), "an empty window", Bench.median(seconds[1]), "s");
        } finally {
            server.destroy();
            server.waitFor();
        }
    }

    private static IntBuffer pixels(Path dump) throws IOException {
        try (FileChannel file = FileChannel.open(dump)) {
            long bytes = (long) WIDTH * HEIGHT * Integer.BYTES;
            return file.map(FileChannel.MapMode.READ_ONLY, file.size() - bytes, bytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asIntBuffer();
        }
    }

    private static double secondsToShow(List<String> command, String display, Path home, IntBuffer screen)
            throws Exception {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("DISPLAY", display);
        builder.environment().put("JAVA_TOOL_OPTIONS", "-Duser.home=" + home + " -Djava.util.prefs.userRoot=" + home);
        long startNanos = System.nanoTime();
        Process process = builder.start();
        while (!shows(screen)) {
            if (process.waitFor(5, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException(command + " exited " + process.exitValue());
            }
        }
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        process.destroyForcibly().waitFor();
        while (shows(screen)) {
            Thread.onSpinWait();
        }
        return seconds;
    }

    private static boolean shows(IntBuffer screen) {
        int wanted = Palette.LIGHT.allowed().getRGB() & 0xffffff;
        for (int row = FIRST_ROW; row < LAST_ROW; row += 2) {
            for (int column = FIRST_COLUMN; column < LAST_COLUMN; column += 2) {
                if ((screen.get(row * WIDTH + column) & 0xffffff) == wanted) {
                    return true;
                }
            }
        }
        return false;
    }
}
