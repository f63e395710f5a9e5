package dev.ratelab.report;

import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.List;

/** An explanation as the terminal prints it and the window copies it. */
public final class ExplanationText {
    private ExplanationText() {}

    /** Each policy's account of one request. */
    public static String write(List<Explanation> explanations) {
        StringBuilder text = new StringBuilder();
        String lastHeading = "";
        for (Explanation explanation : explanations) {
            String heading = line(explanation.request().heading().text())
                    + line(explanation.request().description().text());
            if (!heading.equals(lastHeading)) {
                text.append(text.isEmpty() ? "" : "\n").append(heading);
                lastHeading = heading;
            }
            String conclusion = explanation.conclusion().text();
            text.append("\n" + line(explanation.policy() + " — " + conclusion));
            for (Explanation.RuleWorking rule : explanation.rules()) {
                if (explanation.rules().size() > 1 || rule.dryRun()) {
                    Message status = Message.of("report.tables.ruleStatus", rule.name(), rule.keyName(), rule.status());
                    text.append(line("  " + status.text()));
                }
                rule.steps().forEach(step -> text.append(line(step)));
            }
            explanation.trueWait().ifPresent(step -> text.append(line(step)));
            explanation.responseLines().forEach(line -> text.append(line("    > " + line.text())));
        }
        return text.toString();
    }

    private static String line(String text) {
        return Words.printable(text) + "\n";
    }

    private static String line(Calculation.Step step) {
        return line(
                "    %-34s %18s".formatted(step.quantity().text(), step.amount().text()));
    }
}
