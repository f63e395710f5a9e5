package dev.ratelab.report;

import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** An explanation as the terminal prints it and the window copies it. */
public final class ExplanationText {
    private ExplanationText() {}

    /** Each policy's account of one request. */
    public static String write(List<Explanation> explanations) {
        List<String> lines = new ArrayList<>();
        List<String> lastHeading = List.of();
        for (Explanation explanation : explanations) {
            List<String> heading = List.of(
                    explanation.request().heading().text(),
                    explanation.request().description().text());
            if (!heading.equals(lastHeading)) {
                if (!lines.isEmpty()) {
                    lines.add("");
                }
                lines.addAll(heading);
                lastHeading = heading;
            }
            lines.add("");
            lines.add(explanation.policy() + " — " + explanation.conclusion().text());
            for (Explanation.RuleWorking rule : explanation.rules()) {
                if (explanation.rules().size() > 1 || rule.dryRun()) {
                    lines.add("  "
                            + Message.of("report.tables.ruleStatus", rule.name(), rule.keyName(), rule.status())
                                    .text());
                }
                rule.steps().forEach(step -> lines.add(line(step)));
            }
            explanation.trueWait().ifPresent(step -> lines.add(line(step)));
            explanation.responseLines().forEach(line -> lines.add("    > " + line.text()));
        }
        return lines.stream().map(line -> Words.printable(line) + "\n").collect(Collectors.joining());
    }

    private static String line(Calculation.Step step) {
        return String.format(
                Locale.ROOT,
                "    %-34s %18s",
                step.quantity().text(),
                step.amount().text());
    }
}
