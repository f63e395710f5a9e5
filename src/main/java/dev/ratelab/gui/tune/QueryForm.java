package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.gui.Entry;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Ui;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Param;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.layout.VBox;

/** The left column of the Tune view: the rule, what to vary, the colour and the goals. */
final class QueryForm {
    private static final String NOTHING = "nothing";

    private final TuneViewModel model;
    private final MenuButton rule = chooser("tune-rule", "The rule to tune");
    private final MenuButton colour = chooser("tune-colour", "What the map shows");
    private final List<MenuButton> params =
            List.of(chooser("tune-param-1", "The first parameter"), chooser("tune-param-2", "The second parameter"));
    private final List<Entry> ranges = new ArrayList<>();
    private final Map<Measure, Entry> goals = new EnumMap<>(Measure.class);
    private final Entry horizon;
    private final VBox root;
    private Optional<Spec<Algorithm>> limiter = Optional.empty();

    QueryForm(TuneViewModel model) {
        this.model = model;
        for (int i = 0; i < params.size(); i++) {
            int index = i;
            ranges.add(new Entry(
                    "tune-range-" + (i + 1), "Range", Ui.styled(params.get(i), "knob"), text -> setRange(index, text)));
            ranges.get(i)
                    .field()
                    .setTooltip(Ui.tip("A range such as 1..500 or 1/s..50/s, or a list such as 10,20,50."));
        }
        VBox goalCard = Ui.card(Ui.heading("Goals: at most"));
        for (Measure measure : Measure.values()) {
            String name = measure == Measure.PROTECTED_REJECTED
                    ? "None rejected in tiers"
                    : Ui.sentence(measure.label().replace("legitimate requests", "legitimate"));
            Entry entry = goal(name, Goals.param(measure));
            goals.put(measure, entry);
            goalCard.getChildren().add(entry.node());
        }
        horizon = goal("Tightest over", Goals.HORIZON);
        goalCard.getChildren().add(horizon.node());
        root = Ui.styled(
                new VBox(
                        Ui.card(
                                Ui.heading("Rule"),
                                rule,
                                Ui.heading("Vary"),
                                ranges.get(0).node(),
                                ranges.get(1).node(),
                                Ui.heading("Colour by"),
                                colour),
                        goalCard),
                "page",
                "question");
    }

    Node node() {
        return root;
    }

    Node first() {
        return rule;
    }

    private static MenuButton chooser(String id, String name) {
        MenuButton button = Ui.styled(Ui.menuButton(name), "choice");
        button.setId(id);

        return button;
    }

    private Entry goal(String name, Param<?> param) {
        Label label = Ui.growing(Ui.label(name, "field-name"));
        label.setMaxWidth(Double.MAX_VALUE);
        Entry entry = new Entry(
                "goal-" + param.name(),
                name,
                label,
                text -> model.ask(model.question()
                        .with(new Goals(model.question().goals().settings().withText(param, text)))));
        Ui.styled(entry.field(), "number").setTooltip(Ui.tip(param.help().text()));
        return entry;
    }

    private void setRange(int index, String text) {
        limiter.ifPresent(now -> {
            Param<?> param = model.question().params(now).get(index);
            Question.range(now, param, text);
            model.ask(model.question().over(param.name(), text));
        });
    }

    void show(Run run) {
        Question question = model.question();
        TunedRule target = question.target(run.scenario());
        limiter = Optional.of(target.limiter());
        offer(
                rule,
                name(target),
                Question.subjects(run.scenario()),
                QueryForm::name,
                chosen -> model.ask(model.question().about(chosen.policyIndex(), chosen.ruleIndex())));
        offer(
                colour,
                Ui.sentence(model.colour().label()),
                Stream.of(Measure.values())
                        .filter(measure -> Question.applies(measure, run))
                        .toList(),
                measure -> Ui.sentence(measure.label()),
                chosen -> model.ask(model.question().with(chosen)));
        showKnobs(target.limiter());
        goals.forEach((measure, entry) -> {
            // A goal that no longer applies stays in sight, so that it can be cleared.
            Ui.reveal(
                    entry.node(),
                    Question.applies(measure, run)
                            || question.goals().measures().contains(measure));
            entry.show(
                    question.goals().settings().text(Goals.param(measure)),
                    measure == Measure.PROTECTED_REJECTED ? "none" : "any");
        });
        horizon.show(question.goals().settings().text(Goals.HORIZON), "");
    }

    private void showKnobs(Spec<Algorithm> now) {
        List<String> varied =
                model.question().params(now).stream().map(Param::name).toList();
        List<String> names = now.type().params().stream().map(Param::name).toList();
        for (int i = 0; i < params.size(); i++) {
            int index = i;
            boolean used = i < varied.size();
            offer(
                    params.get(i),
                    used ? varied.get(i) : NOTHING,
                    i == 0
                            ? names
                            : Stream.concat(names.stream(), Stream.of(NOTHING)).toList(),
                    name -> name,
                    chosen -> model.ask(model.question().varying(replaced(varied, index, chosen))));
            ranges.get(i).field().setDisable(!used);
            ranges.get(i)
                    .show(
                            used ? model.question().ranges().getOrDefault(varied.get(i), "") : "",
                            model.work()
                                    .map(work -> work.landscape()
                                            .map(SettingsGrid::study)
                                            .orElse(work.study)
                                            .ranges())
                                    .filter(ranges -> index < ranges.size())
                                    .map(ranges -> ranges.get(index).range())
                                    .orElse(""));
        }
    }

    /** Choosing the other axis's parameter swaps the two. */
    private static List<String> replaced(List<String> varied, int index, String chosen) {
        List<String> next = new ArrayList<>(List.of(varied.get(0), varied.size() > 1 ? varied.get(1) : NOTHING));
        if (next.get(1 - index).equals(chosen)) {
            next.set(1 - index, next.get(index));
        }
        next.set(index, chosen);
        return next.stream().filter(name -> !name.equals(NOTHING)).toList();
    }

    private static String name(TunedRule target) {
        Policy policy = target.policy();
        return Words.printable(policy.name() + (policy.rules().size() == 1 ? "" : " · " + target.title()));
    }

    private static <T> void offer(
            MenuButton button, String text, List<T> choices, Function<T, String> name, Consumer<T> chosen) {
        button.setText(text);
        if (!button.isShowing()) {
            button.getItems()
                    .setAll(choices.stream()
                            .map(choice -> Ui.item(name.apply(choice), () -> chosen.accept(choice)))
                            .toList());
        }
    }
}
