package dev.ratelab.bench;

import dev.ratelab.gui.App;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.model.Durations;
import dev.ratelab.scenario.Presets;
import dev.ratelab.testing.WindowDriver;
import dev.ratelab.text.Counted;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import javafx.scene.control.TextField;

/** The real window's frame rate while it serves 10,000 requests a second, against the same view at 10 a second. */
public final class LiveSpeed implements Benchmark {
    private static final long LONGEST_LOAD_NANOS = 40 * Durations.SECOND;
    private static final int CLIENTS = 100;

    @Override
    public String name() {
        return "live";
    }

    @Override
    public String summary() {
        return "frames a second in the Serve view, with one policy serving and three as shadows";
    }

    @Override
    public void run(Bench bench) throws Exception {
        String[] figures = WindowSpeed.probe(bench, LiveSpeed.class, 60).split(" ", -1);
        double quiet = Double.parseDouble(figures[0]);
        double busy = Double.parseDouble(figures[1]);
        bench.note(
                Counted.REQUESTS.of(Long.parseLong(figures[2])).text() + " a second",
                "%6.1f frames/s  %5.2f×  at 10 a second: %.1f frames/s",
                busy,
                busy / quiet,
                quiet);
    }

    /** Runs under a virtual display, and prints both frame rates and the rate of requests that was really answered. */
    public static void main(String[] args) {
        try {
            measure();
            System.exit(0);
        } catch (IOException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void measure() throws IOException {
        WindowDriver desk = WindowDriver.open(Presets.load(App.FIRST_PRESET), 1600, 960);
        desk.act(() -> desk.session.show(ViewTab.SERVE));
        TextField port = desk.find("#serve-port", TextField.class);
        desk.act(() -> port.setText("0")).click("#serve-toggle").settle();
        AtomicInteger perSecond = new AtomicInteger(10_000);
        AtomicLong answered = new AtomicLong();
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                URI.create(desk.texts("#serve-address").get(0)).getPort())) {
            ExecutorService threads = Executors.newFixedThreadPool(2);
            List<Future<?>> load = List.of(
                    threads.submit(() -> send(socket, perSecond)), threads.submit(() -> count(socket, answered)));
            WindowProbe.framesPerSecond(() -> true);
            long startNanos = System.nanoTime();
            long before = answered.get();
            double busy = WindowProbe.framesPerSecond(() -> true);
            long rate = (answered.get() - before) * Durations.SECOND / (System.nanoTime() - startNanos);
            perSecond.set(10);
            System.out.println(WindowProbe.framesPerSecond(() -> true) + " " + busy + " " + rate);
            load.forEach(each -> each.cancel(true));
        }
    }

    private static long send(Socket socket, AtomicInteger perSecond) throws IOException {
        OutputStream out = new BufferedOutputStream(socket.getOutputStream());
        long sent = 0;
        long dueNanos = System.nanoTime();
        for (long endNanos = dueNanos + LONGEST_LOAD_NANOS; dueNanos < endNanos; ) {
            for (long nowNanos = System.nanoTime();
                    dueNanos <= nowNanos;
                    dueNanos += Durations.SECOND / perSecond.get()) {
                out.write(("GET / HTTP/1.1\r\nHost: lab\r\nX-API-Key: c" + sent++ % CLIENTS + "\r\n\r\n")
                        .getBytes(StandardCharsets.US_ASCII));
            }
            out.flush();
            LockSupport.parkNanos(Durations.MILLISECOND);
        }
        return sent;
    }

    /** Each response has one closing brace. */
    private static long count(Socket socket, AtomicLong answered) throws IOException {
        byte[] buffer = new byte[1 << 16];
        for (int size = 0; size >= 0; size = socket.getInputStream().read(buffer)) {
            answered.addAndGet(
                    IntStream.range(0, size).filter(i -> buffer[i] == '}').count());
        }
        return answered.get();
    }
}
