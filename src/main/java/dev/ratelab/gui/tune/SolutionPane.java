package dev.ratelab.gui.tune;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.Remarks;
import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.search.RoundedSetting;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.export.ExportView;
import dev.ratelab.model.Words;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** The right column of the Tune view: what to use and why, or why nothing will do. */
final class SolutionPane {
    private final Session session;
    private final TuneViewModel model;
    private final VBox root = Ui.styled(new VBox(), "right-column");

    SolutionPane(Session session, TuneViewModel model) {
        this.session = session;
        this.model = model;
        root.setId("tune-answer");
    }

    Node node() {
        return root;
    }

    void show() {
        root.getChildren().clear();
        model.work().ifPresent(work -> {
            switch (model.page()) {
                case MAP -> showAnswer(work);
                case ALGORITHMS -> work.rivals.forEach(this::showRival);
                case BACKEND -> work.ramp.ifPresent(this::showRamp);
            }
        });
    }

    private VBox card(String heading, Node... children) {
        VBox card = Ui.card(Ui.heading(heading));
        card.getChildren().addAll(children);
        root.getChildren().add(card);
        return card;
    }

    private void showAnswer(TuneViewModel.Work work) {
        Study study = work.study;
        Goals goals = study.goals();
        Solution answer = work.answer.orElse(null);
        if (answer instanceof Solution.Feasible met) {
            RoundedSetting advice = met.advice();
            Button apply =
                    Ui.button("Apply", () -> model.apply(met.recommended().limiter()), Styles.ACCENT);
            apply.setId("apply-advice");
            boolean applied =
                    model.present().equals(Optional.of(met.recommended().limiter()));
            apply.setDisable(applied);
            apply.setText(applied ? "Applied" : "Apply");
            Button export = Ui.button(
                    "Export…", () -> ExportView.show(session, study.target().policyIndex()));
            export.setVisible(applied);
            VBox card = card(
                    "Recommended", Ui.paragraph(study.describe(met.recommended().limiter()), "big-figure"));
            RoundedSetting chosen = advice.safer().orElse(advice);
            card.getChildren()
                    .addAll(met.caution()
                            .map(text -> List.of(verdict(text, false)))
                            .orElseGet(() -> List.of(
                                    Ui.paragraph(chosen.reason(), "step"),
                                    verdict(chosen.describeCheck(goals), chosen.holds()))));
            card.getChildren().addAll(Ui.row(apply, export));
            work.remarks.ifPresent(remarks -> showRemarks(study, remarks, card));
            if (!advice.holds()) {
                setting("Too tight to trust", study, advice.trial())
                        .getChildren()
                        .add(Ui.paragraph(advice.describeCheck(goals), "muted"));
            }
            setting("Optimum on this traffic", study, met.best());
        } else if (answer instanceof Solution.Infeasible unmet) {
            VBox card = card("The goals cannot be met");
            unmet.conflict().describe(goals).forEach(text -> card.getChildren().add(verdict(text, false)));
            work.remarks.ifPresent(remarks -> showRemarks(study, remarks, card));
            unmet.conflict()
                    .nearest()
                    .forEach((measure, trial) -> setting(
                            "Nearest on " + measure.label().replace("legitimate requests", "legitimate"),
                            study,
                            trial));
        } else if (model.problem().isEmpty()) {
            card("Recommended", Ui.paragraph("Searching…", "muted"));
        }
        work.present.ifPresent(trial -> card(
                "Present",
                Ui.paragraph(study.describe(trial.limiter()), "value"),
                figures(goals, trial),
                Ui.paragraph(
                        goals.metBy(trial)
                                ? "It meets the goals."
                                : trial.locksOut() ? "A legitimate request can never fit it." : "It misses the goals.",
                        "muted")));
        work.remarks.ifPresent(remarks -> card(
                "How settings are judged",
                Ui.paragraph((goals.tightestMeans() + " " + String.join(" ", remarks.basis())).strip(), "muted")));
    }

    /** Adds to the answer's own card, and gives clients that set the answer the next one. */
    private void showRemarks(Study study, Remarks remarks, VBox answer) {
        remarks.lockOut().ifPresent(lockOut -> answer.getChildren().add(verdict(lockOut.describe(study), false)));
        remarks.otherLosses().forEach(loss -> answer.getChildren().add(verdict(loss.describe(), false)));
        remarks.dominant().ifPresent(dominant -> {
            answer.getChildren().add(verdict(dominant.headline(), false));
            VBox card = setting(
                    dominant.clients().size() == 1 ? "Without that client" : "Without those clients",
                    study,
                    dominant.without().recommended());
            card.setId("without-dominant");
            dominant.without().caution().ifPresent(text -> card.getChildren().add(verdict(text, false)));
            dominant.clients()
                    .forEach(client ->
                            card.getChildren().add(Ui.paragraph(Words.printable(client.describe()), "muted")));
        });
    }

    private static Label verdict(String text, boolean good) {
        return Ui.paragraph(Words.printable(text), "verdict", "prediction", good ? "allowed" : "delayed");
    }

    private static Label figures(Goals goals, Trial trial) {
        return Ui.paragraph(Ui.sentence(trial.describe(goals.measures())) + ".", "step");
    }

    private VBox setting(String heading, Study study, Trial trial) {
        return card(
                heading,
                Ui.row(
                        Ui.growing(Ui.paragraph(study.describe(trial.limiter()), "value")),
                        Ui.rigid(Ui.button("Apply", () -> model.apply(trial.limiter()), "link"))),
                figures(study.goals(), trial));
    }

    private void showRival(TunedAlgorithm rival) {
        rival.best()
                .ifPresentOrElse(
                        best -> setting(rival.title(), rival.study(), best)
                                .getChildren()
                                .add(Ui.paragraph(
                                        Ui.sentence(rival.exposureLabel()) + ": " + rival.describeExposure(best),
                                        "muted")),
                        () -> card(
                                rival.title(),
                                Ui.paragraph("No setting in its usual ranges meets the goals.", "muted")));
    }

    private void showRamp(LoadRamp ramp) {
        Button add = Ui.button(
                "Add as a policy",
                () -> session.attempt(() -> {
                    session.document().edit(ramp::addedTo);
                    session.viewProperty().set(View.SIMULATE);
                }),
                Styles.ACCENT);
        card(
                "Proposed limit",
                Ui.paragraph(ramp.rate() + " for everyone", "big-figure"),
                Ui.paragraph(ramp.describe(), "step"),
                Ui.paragraph(
                        "The knee is the load from which the p99 stays above twice that of a light load, or over 1% of requests fail.",
                        "muted"),
                add);
    }
}
