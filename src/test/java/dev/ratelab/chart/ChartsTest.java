package dev.ratelab.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ratelab.analysis.Lane;
import dev.ratelab.model.Progress;
import dev.ratelab.scenario.Presets;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ChartsTest {
    @TempDir
    Path folder;

    @Test
    void aNameStaysTextInSvgAndTheFileIsTheSameEachTime() throws Exception {
        String name = "<b>&\\\"限流";
        Path scenario = Files.writeString(
                folder.resolve("s.json"),
                Lab.json(
                        "\"duration\": \"5s\"",
                        "{\"pattern\": {\"type\": \"constant\", \"rate\": \"2/s\"}}",
                        "{\"name\": \"" + name + "\", \"rules\": [{\"limiter\": " + Lab.bucket(1, "1/s") + "}]}"));
        Shell.run("run", scenario, "--chart", folder.resolve("a.svg"));
        Shell.run("run", scenario, "--chart", folder.resolve("b.svg"));
        org.w3c.dom.Document svg = javax.xml.parsers.DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("a.svg").toFile());
        assertThat(svg.getDocumentElement().getTextContent()).contains("<b>&\"限流", "5 rejected");
        assertThat(folder.resolve("a.svg")).hasSameBinaryContentAs(folder.resolve("b.svg"));
    }

    @Test
    void aChartOfAnotherKindIsRefused() {
        Shell shell = Shell.run("run", "boundary-burst", "--chart", folder.resolve("a.pdf"));
        assertThat(shell.status()).isEqualTo(2);
        assertThat(shell.err()).contains("a.pdf", ".png or .svg");
    }

    @Test
    void aLoneRejectionAmongManyStaysVisible() {
        Scenario scenario = Lab.scenario(
                "\"duration\": \"100s\"",
                "{\"pattern\": {\"type\": \"constant\", \"rate\": \"2000/s\"}}, {\"cost\": 999999, \"pattern\": {\"type\": \"bursts\", \"at\": [\"50s\"], \"size\": 1}}",
                Lab.policy(Lab.bucket(10, "2000/s")));
        Lane lane =
                Lane.all(scenario, Lab.traffic(scenario), 500, Progress.NONE).get(0);
        assertThat(lane.summary().rejected()).isEqualTo(1);
        BufferedImage image = new BufferedImage(548, 40, BufferedImage.TYPE_INT_RGB);
        new DecisionStrip(new Pen(image.createGraphics(), Palette.LIGHT), lane, new Box(38, 10, 500, 30)).draw();
        assertThat(Arrays.stream(image.getRGB(0, 0, 548, 40, null, 0, 548))
                        .filter(rgb -> rgb == Palette.LIGHT.rejected().getRGB())
                        .count())
                .isGreaterThanOrEqualTo(8);
    }

    @ParameterizedTest
    @MethodSource("dev.ratelab.scenario.Presets#ids")
    void everyPresetIsDrawnWithAllItsLanes(String id) {
        Scenario scenario = Presets.load(id);
        String svg = Charts.svg(LanesFigure.of(scenario, Lab.traffic(scenario), Progress.NONE), Palette.DARK);
        assertThat(svg).doesNotContain("NaN", "Infinity");
        assertThat(svg.split("served in the last", -1)).hasSize(scenario.lanes().size() + 1);
    }

    @Test
    void aLongNameLosesItsMiddle() {
        Pen.Type type = new Pen.Type(12, false, Palette.LIGHT.text());
        String fitted = type.fitName("Production payments gateway per-customer limit, proposal 12", 160);
        assertThat(fitted).startsWith("Production").contains("…").endsWith("proposal 12");
        assertThat(type.width(fitted)).isLessThanOrEqualTo(160);
    }

    @Test
    void svgTextKeepsItsWidthInAnyFont() {
        Pen.Type type = new Pen.Type(20, true, Palette.LIGHT.text());
        String text = "$1 <A & B>";
        String svg = Charts.svg(
                new Figure((pen, box) -> pen.text(text, 300, 30, type, Pen.Align.RIGHT), 300, 50), Palette.LIGHT);
        Matcher element = Pattern.compile(
                        "<text x='([\\d.]+)'[^>]* textLength='([\\d.]+)'[^>]*>\\$1 &lt;A &amp; B&gt;<")
                .matcher(svg);
        assertThat(element.find()).isTrue();
        assertThat(Double.parseDouble(element.group(1)) + Double.parseDouble(element.group(2)))
                .isCloseTo(300, within(0.1));
    }

    @Test
    void aLaneWithoutRequestsSaysSoOverItsSettings() {
        Scenario scenario = Lab.scenario("", "", Lab.policy(Lab.bucket(5, "1/s")));
        assertThat(Charts.svg(LanesFigure.of(scenario, Lab.traffic(scenario), Progress.NONE), Palette.LIGHT))
                .contains(">No requests<", "capacity 5, refill 1/s<");
    }
}
