package dev.ratelab.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.Jedis;

/** A real redis-server of the test's own, on a free loopback port and with nothing on disk. */
public final class RedisProcess implements AutoCloseable {
    public final int port = freePort();
    private final List<String> extra;
    private Process process;

    /** Skips the test if redis-server is not installed. */
    public RedisProcess(String... extra) {
        this.extra = List.of(extra);
        start();
    }

    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void start() {
        List<String> command =
                new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", ""));
        command.addAll(extra);
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            Installed.need(false, "redis-server");
        }
        if (process.inputReader().lines().noneMatch(line -> line.contains("Ready to accept connections"))) {
            throw new IllegalStateException("redis-server did not start");
        }
    }

    public String uri() {
        return "redis://127.0.0.1:" + port;
    }

    public Jedis client() {
        return new Jedis("127.0.0.1", port);
    }

    /** How many times Redis has run a command since it started. */
    public long calls(String command) {
        try (Jedis redis = client()) {
            Matcher calls = Pattern.compile("cmdstat_" + Pattern.quote(command) + ":calls=(\\d+)")
                    .matcher(redis.info("commandstats"));
            return calls.find() ? Long.parseLong(calls.group(1)) : 0;
        }
    }

    /** Ends it as a crash would. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
