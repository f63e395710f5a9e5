package dev.ratelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A real nginx of the test's own. Its servers say {@code listen 80}, and get a free loopback port. */
public final class NginxProcess implements AutoCloseable {
    private static final String CONFIG = """
            daemon off;
            master_process off;
            pid nginx.pid;
            error_log error.log;
            events {}
            http {
                access_log off;
                client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                %s
            }
            """;

    private final int port = RedisProcess.freePort();
    private final Process process;

    /** Starts on the inside of an http block. Skips the test if nginx is not installed. */
    public NginxProcess(Path folder, String http) throws Exception {
        Path nginx = Installed.program("nginx");
        Path config = Files.writeString(
                folder.resolve("nginx.conf"),
                CONFIG.formatted(http.replace("listen 80;", "listen 127.0.0.1:" + port + ";")));
        Installed.run(folder, nginx, "-t", "-q", "-e", "error.log", "-p", folder, "-c", config);
        Files.deleteIfExists(folder.resolve("nginx.pid"));
        process = new ProcessBuilder(
                        nginx.toString(), "-e", "error.log", "-p", folder.toString(), "-c", config.toString())
                .start();
        // nginx writes this file once it is listening.
        while (!Files.exists(folder.resolve("nginx.pid"))) {
            assertThat(process.waitFor(10, TimeUnit.MILLISECONDS))
                    .as("nginx stopped")
                    .isFalse();
        }
    }

    public int port() {
        return port;
    }

    /** The whole response to a method and path. */
    public String send(String request, String... headers) throws IOException {
        return Web.raw("127.0.0.1", port, request, headers);
    }

    public static Optional<String> header(String response, String name) {
        return Pattern.compile(name + ": (\\w+)")
                .matcher(response)
                .results()
                .map(found -> found.group(1))
                .findFirst();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
