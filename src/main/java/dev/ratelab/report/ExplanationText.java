package dev.ratelab.report;

import dev.ratelab.analysis.Explanation;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.model.Words;
import java.util.List;
import java.util.Locale;

/** An explanation as the terminal prints it and the window copies it. */
public final class ExplanationText {
    private ExplanationText() {}

    /** Each policy's account of one request. */
    public static String write(List<Explanation> explanations) {
        StringBuilder text = new StringBuilder();
        String lastHeading = "";
        for (Explanation explanation : explanations) {
            String heading = explanation.request().title() + "\n"
                    + Words.printable(explanation.request().details()) + "\n";
            if (!heading.equals(lastHeading)) {
                text.append(lastHeading.isEmpty() ? "" : "\n").append(heading);
                lastHeading = heading;
            }
            text.append('\n')
                    .append(Words.printable(explanation.policy()))
                    .append(" — ")
                    .append(explanation.headline())
                    .append('\n');
            for (Explanation.RuleWorking rule : explanation.rules()) {
                if (explanation.rules().size() > 1 || rule.dryRun()) {
                    text.append("  ")
                            .append(Words.printable(rule.title() + " (" + rule.key() + "): " + rule.standing()))
                            .append('\n');
                }
                rule.steps().forEach(step -> text.append(line(step)));
            }
            explanation.trueWait().ifPresent(step -> text.append(line(step)));
            explanation
                    .response()
                    .forEach(line -> text.append("    > ").append(line).append('\n'));
        }
        return text.toString();
    }

    private static String line(Calculation.Step step) {
        return String.format(Locale.ROOT, "    %-34s %18s\n", step.label(), step.value());
    }
}
