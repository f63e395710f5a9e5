package dev.ratelab.export;

import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.Exports;
import dev.ratelab.sim.Scenario;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;
import org.apache.commons.text.translate.JavaUnicodeEscaper;

/**
 * A policy as one target's config.
 *
 * @param model a policy that decides as the config does
 * @param notes what the config needs or leaves out, where that changes no decision
 */
public record Export(
        Target target,
        Policy policy,
        long startEpochNanos,
        String body,
        Policy model,
        List<Departure> departures,
        List<String> notes) {
    private static final int COMMENT_WIDTH = 86;

    /** The config, under a heading with the remarks if its language has comments. */
    public String text() {
        String mark = target.about().comment();
        String title = Words.quote(policy.name()) + " for " + target.about().title() + ", exported from RateLab.";
        String text = mark.isEmpty()
                ? body
                : Stream.concat(Stream.of(title), ownRemarks().stream())
                        .flatMap(line -> WordUtils.wrap(Literals.comment(line), COMMENT_WIDTH, "\n  ", false)
                                .lines())
                        .map(line -> mark + " " + line + "\n")
                        .collect(Collectors.joining("", "", "\n" + body));
        // Before version 18, javac reads a file in the system's encoding, and refuses a character that is not in it.
        return target.about().fileName().endsWith(".java")
                ? JavaUnicodeEscaper.above('~').translate(text)
                : text;
    }
    /** Whether the target has the policy's own rule, give or take rounding, costs and IPv6 grouping. */
    public boolean faithful() {
        return departures.stream().noneMatch(departure -> departure.when() == Departure.When.ALWAYS);
    }

    /** All that a user should know before using it, a sentence each. */
    public List<String> remarks() {
        List<String> remarks = new ArrayList<>(ownRemarks());
        if (!faithful()) {
            remarks.add("These have the policy's own rule: " + Exports.those(policy, startEpochNanos, Export::faithful)
                    + ".");
        }
        return remarks;
    }

    /** The remarks that the config's own heading does not hold. */
    public List<String> furtherRemarks() {
        List<String> all = remarks();
        return target.about().comment().isEmpty()
                ? all
                : all.subList(ownRemarks().size(), all.size());
    }

    private List<String> ownRemarks() {
        return Stream.concat(
                        departures.stream()
                                .sorted(Comparator.comparing(Departure::when))
                                .flatMap(departure -> departure.sentence().stream()),
                        notes.stream())
                .toList();
    }

    /** The scenario with the model as one more lane. */
    public Scenario addLaneTo(Scenario scenario) {
        return scenario.plus(model);
    }
}
