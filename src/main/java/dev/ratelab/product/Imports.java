package dev.ratelab.product;

import dev.ratelab.importing.Findings;
import dev.ratelab.importing.Imported;
import dev.ratelab.importing.JsonValue;
import dev.ratelab.io.Disk;
import dev.ratelab.io.Encodings;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.product.aspnet.PlainSection;
import dev.ratelab.product.aspnetcoreratelimit.AspNetCoreRateLimit;
import dev.ratelab.product.jmeter.JMeterPlan;
import dev.ratelab.product.k6.K6Options;
import dev.ratelab.product.nginx.Directive;
import dev.ratelab.product.nginx.NginxConfig;
import dev.ratelab.product.nginx.NginxIncludes;
import dev.ratelab.product.resilience4j.Resilience4jJava;
import dev.ratelab.product.resilience4j.Resilience4jSpring;
import dev.ratelab.scenario.ScenarioFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads other products' configs and load tests, telling them apart by their content. */
public final class Imports {
    public static final String KNOWN = "nginx.conf, appsettings.json, Resilience4j's Spring YAML, properties or Java,"
            + " a JMeter plan, or k6 options as JSON";

    private Imports() {}

    public static Imported read(Path file) {
        String text = text(file);
        return InputException.within(file.toString(), () -> parse(text, Optional.of(file)));
    }

    /** Whether a file that is opened or dropped is meant for importing, going by its name. */
    public static boolean looksLikeOne(Path file) {
        return String.valueOf(file.getFileName())
                .matches("(?i).*\\.(conf|ya?ml|properties|jmx|java)|appsettings.*\\.json");
    }

    /** The files that importing a config reads, which no output may replace. */
    public static List<Path> inputsOf(Path file) {
        return Stream.concat(Stream.of(file), NginxIncludes.namedBy(file).stream())
                .toList();
    }

    public static String text(Path file) {
        byte[] bytes = Disk.readSmall(file);
        return InputException.within(file.toString(), () -> Encodings.text(bytes));
    }

    /** The text without a byte-order mark, which would become part of its first word. */
    public static String unmarked(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new InputException("is not UTF-8 text; if it was saved as UTF-16 or Unicode, save it as UTF-8");
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    /** Reads a config. Given the file that it came from, nginx's includes are looked for beside that. */
    public static Imported parse(String given, Optional<Path> file) {
        String text = unmarked(given);
        if (text.isBlank()) {
            throw new InputException("the file is empty");
        }
        if (text.length() > InputLimits.SCENARIO_BYTES) {
            throw new InputException("is larger than the limit of " + Numbers.bytes(InputLimits.SCENARIO_BYTES));
        }
        Findings findings = new Findings();
        String start = text.stripLeading();
        if (start.startsWith("<")) {
            JMeterPlan.read(text, findings);
            return findings.finish("JMeter plan");
        }
        if (text.contains("RateLimiterConfig.custom()")) {
            Resilience4jJava.read(text, findings);
            return findings.finish("Resilience4j code");
        }
        if ("{[/".indexOf(start.charAt(0)) >= 0) {
            return json(JsonValue.ofJson(text), text, findings);
        }
        if (Pattern.compile("(?m)^[ \t]*resilience4j\\.[\\w.-]+[ \t]*=")
                .matcher(text)
                .find()) {
            Resilience4jSpring.readProperties(text, findings);
            return findings.finish("Resilience4j properties");
        }
        if (Pattern.compile("(?m)^[ \t\"']*resilience4j\\b").matcher(text).find()) {
            Resilience4jSpring.readYaml(text, findings);
            return findings.finish("Resilience4j YAML");
        }
        if (!text.contains("limit_req") && !text.contains("limit_conn") && !text.contains("include ")) {
            throw new InputException("has no limit_req, and is not another config that can be imported: " + KNOWN);
        }
        new NginxConfig(findings).read(Directive.parse(text, file, findings));
        return findings.finish("nginx config");
    }

    private static Imported json(JsonValue root, String text, Findings findings) {
        if (root.find("policies").isPresent()) {
            ScenarioFile.parse(text.getBytes(StandardCharsets.UTF_8), Path.of(""))
                    .allPolicies()
                    .forEach(findings::add);
            root.find("traffic")
                    .ifPresent(traffic -> findings.remark(
                            traffic.line(), "only the policies are imported; open the file to get its traffic"));
            return findings.finish("RateLab policy file");
        }
        if (K6Options.read(root, findings)) {
            return findings.finish("k6 options");
        }
        boolean library = AspNetCoreRateLimit.read(root, findings);
        boolean plain = PlainSection.read(root, findings);
        if (!library && !plain) {
            throw new InputException(
                    "has no IpRateLimiting, ClientRateLimiting or RateLimiting section, and no k6 stages");
        }
        return findings.finish("appsettings.json");
    }
}
