package dev.ratelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.serve.RateLimitServer;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.sim.Scenario;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests to a server that a test has started on loopback. */
public final class Web {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private Web() {}

    /** Serves the first of these policies on a free port. Options are a name and its text in turn. */
    public static RateLimitServer serve(String policies, String... options) {
        ServeOptions set = ServeOptions.USUAL.with(ServeOptions.PORT, "0");
        for (int i = 0; i < options.length; i += 2) {
            String name = options[i];
            set = set.with(
                    ServeOptions.ALL.stream()
                            .filter(param -> param.name().equals(name))
                            .findFirst()
                            .orElseThrow(),
                    options[i + 1]);
        }
        Scenario scenario = policies(policies);
        return new RateLimitServer(
                scenario, scenario.policies().get(0), set, EnumSet.allOf(RateLimitServer.Extra.class));
    }

    public static Scenario policies(String policies) {
        return Lab.parse("{'policies': [" + policies + "]}");
    }

    /** Headers are a name and its value in turn. */
    public static CompletableFuture<HttpResponse<String>> later(String url, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).timeout(PATIENCE);
        return CLIENT.sendAsync(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    public static HttpResponse<String> get(String url, String... headers) {
        return later(url, headers).join();
    }

    /** The statuses of this many requests, one after the other. */
    public static List<Integer> statuses(int count, String url, String... headers) {
        return IntStream.range(0, count)
                .mapToObj(i -> get(url, headers).statusCode())
                .toList();
    }

    public static JsonNode json(HttpResponse<String> response) {
        return Json.parse(response.body().getBytes(StandardCharsets.UTF_8));
    }

    /** Waits for something that another thread or process brings about. */
    public static void await(BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime())
                    .as("the condition came true")
                    .isPositive();
            LockSupport.parkNanos(5 * Durations.MILLISECOND);
        }
    }

    /** The whole response to a request that is sent exactly as written, from one of this machine's loopback addresses. */
    public static String raw(String fromAddress, int port, String request, String... headers) throws IOException {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getByName(fromAddress), 0)) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            String text = Stream.concat(Stream.of(request + " HTTP/1.0"), Stream.of(headers))
                    .collect(Collectors.joining("\r\n", "", "\r\n\r\n"));
            socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }
}
