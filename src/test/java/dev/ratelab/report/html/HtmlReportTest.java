package dev.ratelab.report.html;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Pseudonyms;
import dev.ratelab.report.Table;
import dev.ratelab.report.TableLayout;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.NodeList;

class HtmlReportTest {
    private static final String HOSTILE = "<script>alert('x')</script>&amp;";

    @TempDir
    Path folder;

    @Test
    void isOnePageInWhichTextFromTheLogStaysText() throws Exception {
        Path log = Files.writeString(
                folder.resolve("log.csv"),
                "offset_ms,client,path\n" + ("0," + HOSTILE + ",/</td><img src=x>\n").repeat(3)
                        + "<b>bad\1,line\n1,calm,/");
        Path policies = Files.writeString(
                folder.resolve("policies.json"),
                Lab.json(
                        "'name': '</title><i>'",
                        "",
                        Lab.policy(Lab.bucket(5, "1/s")),
                        Lab.policy(Lab.window("fixed-window", 1, "1s"))));
        Path report = folder.resolve("report.html");
        assertThat(Shell.run("run", policies, "--log", log, "--report", report).status())
                .isZero();

        // Apart from its head's meta elements the page is XML, so a parser can say what is markup and what is text.
        String html = Files.readString(report);
        org.w3c.dom.Document page = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(
                        html.replaceAll("(?m)^<(meta|!DOCTYPE).*", "").getBytes(StandardCharsets.UTF_8)));
        assertThat(Stream.of("script", "img", "b", "i", "link").flatMap(tag -> texts(page, tag).stream()))
                .isEmpty();
        assertThat(html).doesNotContain(folder.toString()).doesNotContainPattern("<[^>]* (src|href)=");
        assertThat(texts(page, "svg")).as("a light chart and a dark one").hasSize(2);
        assertThat(texts(page, "th")).as("columns that would say nothing").doesNotContain("tier", "kind", "exempt");
        assertThat(texts(page, "td")).contains(HOSTILE, "/</td><img%20src=x>", "capacity 5, refill 1/s");
        assertThat(texts(page, "p"))
                .contains("No client is refused.", "Refuses requests of 1 of 2 clients.")
                .anyMatch(text -> text.startsWith("Newly refused: 2 requests (50%) of 1 client."))
                .anyMatch(text -> text.contains("line 5") && text.contains("<b>bad"));
    }

    @Test
    void theSettingsSayWhatARuleLeavesAlone() throws IOException {
        String policy =
                "{'rules': [{'dryRun': true, 'except': [{'path': '/a/b', 'keep': true}, {'path': '/a/*'}], 'limiter': %s}]}"
                        .formatted(Lab.bucket(5, "1/s"));
        Path scenario = Files.writeString(
                folder.resolve("s.json"),
                Lab.json("", "{'pattern': {'type': 'bursts', 'at': '1s', 'size': 1}}", policy));
        Shell.run("run", scenario, "--report", folder.resolve("report.html"));
        assertThat(Files.readString(folder.resolve("report.html")))
                .contains("every request; always path /a/b; not path /a/* (dry run)");
    }

    @Test
    void aRunWithoutRequestsSaysSoAndListsNoClients() throws IOException {
        Path scenario = Files.writeString(
                folder.resolve("s.json"),
                Lab.json(
                        "'duration': '1s'",
                        "{'from': '2s', 'pattern': {'type': 'constant', 'rate': '1/s'}}",
                        Lab.policy(Lab.bucket(5, "1/s"))));
        Shell.run("run", scenario, "--report", folder.resolve("report.html"));
        assertThat(Files.readString(folder.resolve("report.html")))
                .contains("There are no requests.")
                .doesNotContain("Most affected clients");
    }

    @Test
    void aTableNamesEachPolicyOnce() {
        Table table = new Table(
                List.of("policy", "group"), List.of(List.of("a", "x"), List.of("a", "y"), List.of("b", "y")), 2);
        assertThat(TableLayout.withoutRepeats(table).rows())
                .containsExactly(List.of("a", "x"), List.of("", "y"), List.of("b", "y"));
    }

    private static List<String> texts(org.w3c.dom.Document page, String tag) {
        NodeList nodes = page.getElementsByTagName(tag);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(i -> nodes.item(i).getTextContent())
                .toList();
    }

    @Test
    void theSettingsListARulesChangesAndHideTheKeysInThem() throws IOException {
        List<String> keys = List.of(
                "sk_live_A1b2C3d4E5f6G7h8",
                "sk_live_Z9y8X7w6V5u4T3s2",
                "sk_live_M5n6B7v8C9x0Z1l2",
                "sk_live_Q1w2E3r4T5y6U7i8");
        String policy = """
                {'rules': [{'limiter': %s, 'changes': [{'at': '30s', 'limiter': {'capacity': 20}, 'key': 'ip'},
                  {'at': '1m', 'match': {'client': '%s'}, 'except': [{'client': '%s'}]},
                  {'at': '2m', 'match': {'client': '%s'}}]}]}""".formatted(Lab.bucket(5, "1/s"), keys.get(0), keys.get(1), keys.get(2));
        String source =
                "{'pattern': {'type': 'bursts', 'at': '1s', 'size': 1}, 'changes': [{'at': '5s', 'client': '%s'}]}"
                        .formatted(keys.get(3));
        Path scenario = Files.writeString(folder.resolve("s.json"), Lab.json("", source, policy));
        Shell.run("run", scenario, "--report", folder.resolve("report.html"));
        String html = Files.readString(folder.resolve("report.html"));
        assertThat(html.replaceAll("\\s*(<[^>]*>\\s*)+", "|"))
                .contains("|0 s|Token bucket|capacity 5, refill 1/s|client|every request|")
                .contains("|30 s|Token bucket|capacity 20, refill 1/s|ip|every request|");
        assertThat(html)
                .doesNotContain(keys)
                .contains(keys.stream().map(Pseudonyms::of).toList());
    }
}
