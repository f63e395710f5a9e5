package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.Remarks;
import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.search.RoundedSetting;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the right column of the Tune view says, as a list of cards. */
final class SolutionViewModel {
    /** How a line is shown. */
    enum Tone {
        PLAIN,
        MUTED,
        GOOD,
        WARNING
    }

    /** A card's role decides which buttons it has, and how large its setting is written. */
    enum Role {
        RECOMMENDED,
        APPLIED,
        BACKEND_LIMIT,
        ALTERNATIVE,
        NOTE
    }

    record Line(Message text, Tone tone) {}

    /** The action is what the card's button does, if its role has one. */
    record Card(String id, Role role, Message heading, Message setting, List<Line> lines, Runnable action) {
        Card add(Tone tone, Message text) {
            lines.add(new Line(text, tone));
            return this;
        }
    }

    private final TuneViewModel model;
    private final List<Card> cards = new ArrayList<>();

    private SolutionViewModel(TuneViewModel model) {
        this.model = model;
    }

    static List<Card> cards(TuneViewModel model) {
        SolutionViewModel solution = new SolutionViewModel(model);
        model.work().ifPresent(work -> {
            switch (model.page()) {
                case MAP -> solution.addMapCards(work);
                case ALGORITHMS -> work.algorithms.forEach(solution::addAlgorithm);
                case BACKEND -> work.ramp.ifPresent(solution::addRamp);
            }
        });
        return solution.cards;
    }

    private Card card(String id, Role role, Message heading, Message setting, Runnable action) {
        cards.add(new Card(id, role, heading, setting, new ArrayList<>(), action));
        return cards.get(cards.size() - 1);
    }

    private Card note(String id, Message heading) {
        return card(id, Role.NOTE, heading, Message.NONE, () -> {});
    }

    private Card setting(String id, Role role, Message heading, Study study, Trial trial) {
        Message setting = Message.verbatim(study.describe(trial.limiter()));
        Card card = card(id, role, heading, setting, () -> model.apply(trial.limiter()));
        Message figures = Message.of(
                "gui.tune.cards.figures", trial.describe(study.goals().measures()));
        return role == Role.ALTERNATIVE || role == Role.NOTE ? card.add(Tone.PLAIN, figures) : card;
    }

    private void addMapCards(TuneViewModel.Work work) {
        Study study = work.study;
        if (work.result.isPresent()) {
            addResult(study, work.result.get().solution(), work.result.get().remarks());
        } else if (model.problem().isEmpty()) {
            note("searching", Message.of("gui.tune.cards.recommended"))
                    .add(Tone.MUTED, Message.of("gui.tune.cards.searching"));
        }
        work.present.ifPresent(trial -> {
            String missed = trial.locksOut() ? "gui.tune.cards.locksOut" : "gui.tune.cards.misses";
            setting("present-setting", Role.NOTE, Message.of("gui.tune.cards.present"), study, trial)
                    .add(Tone.MUTED, Message.of(trial.meets(study.goals()) ? "gui.tune.cards.meets" : missed));
        });
        work.result.ifPresent(result -> note("tune-basis", Message.of("gui.tune.cards.basis"))
                .add(Tone.MUTED, Message.sentences(result.remarks().basis())));
    }

    private void addResult(Study study, Solution solution, Remarks remarks) {
        Card first = solution.feasible()
                .map(found -> addRecommendation(study, found))
                .orElseGet(() -> note("infeasible", Message.of("gui.tune.cards.infeasible")));
        remarks.heavyClients().ifPresent(heavy -> {
            Message heading =
                    Message.of("gui.tune.cards.without", heavy.clients().size());
            Trial trial = heavy.without().recommended();
            Card without = setting("without-heavy-clients", Role.ALTERNATIVE, heading, study, trial);
            heavy.without().caution().ifPresent(text -> without.add(Tone.WARNING, text));
            heavy.clients().forEach(client -> without.add(Tone.MUTED, client.describe()));
        });
        if (solution instanceof Solution.Feasible found) {
            RoundedSetting rounded = found.rounded();
            if (!rounded.holds()) {
                setting("too-tight", Role.ALTERNATIVE, Message.of("gui.tune.cards.tooTight"), study, rounded.trial())
                        .add(Tone.MUTED, rounded.describeCheck(study.goals()));
            }
            setting("optimum", Role.ALTERNATIVE, Message.of("gui.tune.cards.optimum"), study, found.optimum());
        } else if (solution instanceof Solution.Infeasible none) {
            none.conflict().describe(study.goals()).forEach(text -> first.add(Tone.WARNING, text));
            none.conflict().nearest().forEach((measure, trial) -> {
                Message heading = Message.of("gui.tune.cards.nearest", measure.label());
                setting("nearest", Role.ALTERNATIVE, heading, study, trial);
            });
        }
        remarks.warnings(study).forEach(text -> first.add(Tone.WARNING, text));
        remarks.heavyClients().ifPresent(heavy -> first.add(Tone.WARNING, heavy.headline()));
    }

    private Card addRecommendation(Study study, Solution.Feasible found) {
        Role role =
                model.present().equals(Optional.of(found.recommended().limiter())) ? Role.APPLIED : Role.RECOMMENDED;
        Card card = setting("recommended", role, Message.of("gui.tune.cards.recommended"), study, found.recommended());
        RoundedSetting chosen = found.rounded().safer().orElse(found.rounded());
        return found.caution()
                .map(text -> card.add(Tone.WARNING, text))
                .orElseGet(() -> card.add(Tone.PLAIN, chosen.reason())
                        .add(chosen.holds() ? Tone.GOOD : Tone.WARNING, chosen.describeCheck(study.goals())));
    }

    private void addAlgorithm(TunedAlgorithm tuned) {
        Algorithm type = tuned.algorithm();
        Trial trial = tuned.optimum().orElse(null);
        if (trial == null) {
            note(type.type(), type.title()).add(Tone.MUTED, Message.of("gui.tune.cards.noSetting"));
            return;
        }
        Message exposure = Message.of("gui.tune.cards.exposure", tuned.exposureLabel(), tuned.describeExposure(trial));
        setting(type.type(), Role.ALTERNATIVE, type.title(), tuned.study(), trial)
                .add(Tone.MUTED, exposure);
    }

    private void addRamp(LoadRamp ramp) {
        Message limit = Message.of("gui.tune.cards.forEveryone", ramp.rate().toString());
        Message heading = Message.of("gui.tune.cards.proposed");
        card("backend-limit", Role.BACKEND_LIMIT, heading, limit, () -> model.addBackendLimit(ramp))
                .add(Tone.PLAIN, ramp.describe())
                .add(Tone.MUTED, Message.of("gui.tune.cards.knee"));
    }
}
