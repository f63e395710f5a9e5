package dev.ratelab.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ratelab.io.Json;
import dev.ratelab.policy.Policy;
import dev.ratelab.testing.Installed;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Web;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Exports against the real packages, behind Express on loopback. */
@Tag("slow")
class RealNodeTest {
    private static final Path NODE = Path.of("src/test/node").toAbsolutePath();
    private static final String WINDOW =
            Lab.window("fixed-window", 2, "2500ms", "'anchor': 'first-request', 'countRejected': true");

    @TempDir
    Path folder;

    private JsonNode responses(Export export, SampleRequests requests) throws Exception {
        Path node = Installed.program("node");
        Installed.need(Files.isDirectory(NODE.resolve("node_modules")), "src/test/node/node_modules");
        Path modules = Files.createSymbolicLink(folder.resolve("node_modules"), NODE.resolve("node_modules"));
        try {
            Path config =
                    Files.writeString(folder.resolve(export.target().about().fileName()), export.text());
            Path log = folder.resolve("requests.json");
            new ObjectMapper().writeValue(log.toFile(), requests.all());
            return Json.parse(Installed.run(folder, node, NODE.resolve("replay.mjs"), config, log)
                    .getBytes(StandardCharsets.UTF_8));
        } finally {
            Files.delete(modules);
        }
    }

    private JsonNode checkDecisions(Export export, SampleRequests requests) throws Exception {
        JsonNode responses = responses(export, requests);
        assertThat(responses
                        .valueStream()
                        .map(response -> response.get("status").asInt() == 429))
                .isEqualTo(requests.refusals(export.model(), folder));
        return responses;
    }

    @ParameterizedTest
    @ValueSource(strings = {"express-rate-limit", "rate-limiter-flexible"})
    void keysMatchesAndExemptionsDecideAsPredicted(String target) throws Exception {
        String blocks = Lab.window("fixed-window", 2, "4s", "'block': '7s'");
        Export export = SampleRequests.export(
                target, SampleRequests.policy("'headers': 'draft-8',", WINDOW, blocks, Lab.bucket(3, "1/2s")));
        assertThat(checkDecisions(export, SampleRequests.mixed(400, 60)).findValuesAsText("ratelimit-policy"))
                .isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({"express-rate-limit, failed", "rate-limiter-flexible, none"})
    void refundsAndHeadersCarryOver(String target, String refund) throws Exception {
        Policy policy = Lab.scenario(
                        "",
                        "",
                        "{'headers': 'draft-7', 'rules': [{'refund': '%s', 'limiter': %s}]}".formatted(refund, WINDOW))
                .policies()
                .get(0);
        JsonNode responses = checkDecisions(SampleRequests.export(target, policy), SampleRequests.random(80, 200, "/"));
        assertThat(responses.at("/0/headers/ratelimit").asText()).matches("limit=2, remaining=[01], reset=3");
        assertThat(responses.at("/0/headers/ratelimit-policy").asText()).isEqualTo("2;w=3");
        assertThat(responses.findValuesAsText("retry-after")).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"express-rate-limit", "rate-limiter-flexible"})
    void whatExpressRoutesToALimitedPathIsLimited(String target) throws Exception {
        Policy policy = Web.policies(
                        "{'rules': [{'match': {'path': '/files/*'}, 'limiter': " + Lab.bucket(1, "1/h") + "}]}")
                .policies()
                .get(0);
        try (DeployedExport server = DeployedExport.of(SampleRequests.export(target, policy), folder)) {
            List<String> statuses = new ArrayList<>();
            for (String path : List.of("/files/a", "/files\\a#", "/files/../a", "/files/%2e%2e/a", "/other")) {
                statuses.add(Web.raw("127.0.0.1", server.port(), "GET " + path).substring(9, 12));
            }
            assertThat(statuses).containsExactly("200", "429", "429", "429", "200");
        }
    }
}
