package dev.ratelab.analysis.lesson;

import dev.ratelab.analysis.summary.Results;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Expectation;
import dev.ratelab.sim.Metric;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Something for a student to achieve, the conditions that show it, and one way to get there. */
public record Goal(Settings settings) {
    /** What the student may change. The rest must be as the lesson has it, or the goal would be trivial. */
    public enum Freedom {
        POLICIES,
        TRAFFIC,
        ANYTHING
    }

    public static final Param<String> POLICY = Param.optional("policy", Kinds.TEXT, "analysis.goal.policyHelp");
    public static final Param<String> SOURCE = Param.optional("source", Kinds.TEXT, "analysis.goal.sourceHelp");
    public static final Param<String> FIELD = Param.optional("field", Kinds.TEXT, "analysis.goal.fieldHelp");
    public static final Param<Metric> METRIC =
            Param.optional("metric", new Kind.Choice<>(Metric.class), "analysis.goal.metricHelp");
    public static final Param<String> TO = Param.required("to", Kinds.TEXT, "1", "analysis.goal.toHelp");

    public static final Param<String> TEXT = Param.required("text", Kinds.TEXT, "…", "analysis.goal.textHelp");
    public static final Param<Freedom> CHANGE = Param.choice("change", Freedom.POLICIES, "analysis.goal.changeHelp");
    private static final Section CONDITION =
            Section.of("analysis.goal.conditionNoun", POLICY, SOURCE, METRIC, FIELD, Expectation.IS);
    private static final Section EDIT = Section.of("analysis.goal.changeNoun", POLICY, SOURCE, FIELD, TO);
    public static final Part.Many WHEN = new Part.Many("when", CONDITION, true, 20, "analysis.goal.whenHelp");
    public static final Part.Many SOLUTION = new Part.Many("solution", EDIT, false, 20, "analysis.goal.solutionHelp");
    public static final Section SECTION = Section.of("analysis.goal.noun", TEXT, CHANGE, WHEN, SOLUTION);

    public String text() {
        return settings.get(TEXT);
    }

    /** Refuses names that the scenario does not have, and values that its fields do not take. */
    Goal checkedAgainst(Scenario scenario) {
        List<Settings> conditions = settings.all(WHEN);
        for (int i = 0; i < conditions.size(); i++) {
            Settings condition = conditions.get(i);
            InputException.within("when[" + i + "]", () -> tryCondition(condition, scenario));
        }
        InputException.within(SOLUTION.name(), () -> solved(scenario));
        return this;
    }

    /** Evaluates a condition without a run, only so that a wrong name or value throws its problem. */
    private static boolean tryCondition(Settings condition, Scenario scenario) {
        boolean valid = condition.has(METRIC) ? condition.has(POLICY) && !condition.has(FIELD) : condition.has(FIELD);
        InputException.check(valid, "analysis.goal.metricOrField");
        if (condition.has(FIELD)) {
            return fieldHolds(condition, scenario);
        }
        return scenario.policy(condition.find(POLICY)).hidden()
                || condition.get(Expectation.IS).holds(0, condition.get(METRIC)::parse);
    }

    /** Whether a run of the student's scenario meets the goal. */
    public boolean metBy(Results results, Scenario original) {
        try {
            return allows(results.scenario(), original)
                    && settings.all(WHEN).stream().allMatch(condition -> holds(condition, results));
        } catch (InputException e) {
            // The student has removed or renamed what the goal is about.
            return false;
        }
    }

    /** Whether the student has left alone what this goal does not let them change. */
    public boolean allows(Scenario scenario, Scenario original) {
        Function<Scenario, List<?>> load =
                each -> List.of(each.recipe(), each.settings().find(Scenario.BACKEND));
        return switch (settings.get(CHANGE)) {
            case ANYTHING -> true;
            case TRAFFIC -> scenario.allPolicies().containsAll(original.allPolicies());
            case POLICIES -> load.apply(scenario).equals(load.apply(original));
        };
    }

    private static boolean holds(Settings condition, Results results) {
        if (condition.has(FIELD)) {
            return fieldHolds(condition, results.scenario());
        }
        String name = results.scenario().policy(condition.find(POLICY)).name();
        Metric metric = condition.get(METRIC);
        Expectation.Bound bound = condition.get(Expectation.IS);
        Predicate<Summary> met =
                end -> end.unmeasuredReason(metric).isEmpty() && bound.holds(end.value(metric), metric::parse);
        return results.policies().stream()
                .anyMatch(summary ->
                        summary.name().equals(name) && summary.ends().stream().allMatch(met));
    }

    private static boolean fieldHolds(Settings condition, Scenario scenario) {
        Located field = locate(condition, scenario);
        Expectation.Bound bound = condition.get(Expectation.IS);
        String text = field.path().in(scenario.settings()).text(field.param());
        ToDoubleFunction<String> size = value -> magnitude(field.param().kind().parse(value));
        return !text.isEmpty() && bound.holds(size.applyAsDouble(text), size);
    }

    /** A number to compare a value by. A rate gives its count per nanosecond. A word can only be equal or not. */
    private static double magnitude(Object value) {
        if (value instanceof Rate rate) {
            return (double) rate.fraction().count() / rate.fraction().nanos();
        }
        String word = value.toString();
        return value instanceof Number number ? number.doubleValue() : word.hashCode();
    }

    public boolean hasSolution() {
        return settings.has(SOLUTION);
    }

    /** The scenario with the goal's own solution applied. */
    public Scenario solved(Scenario scenario) {
        Scenario solved = scenario;
        for (Settings change : settings.all(SOLUTION)) {
            Located field = locate(change, solved);
            solved = solved.change(field.path(), own -> own.withText(field.param(), change.get(TO)));
        }
        return solved;
    }

    private record Located(SettingsPath path, Param<?> param) {}

    private static Located locate(Settings reference, Scenario scenario) {
        boolean valid = reference.has(POLICY) != reference.has(SOURCE) && reference.has(FIELD);
        InputException.check(valid, "analysis.goal.policyOrSource");
        Part.Many part = reference.has(POLICY) ? Scenario.POLICIES : Scenario.TRAFFIC;
        List<String> names = reference.has(POLICY)
                ? scenario.allPolicies().stream().map(Policy::name).toList()
                : scenario.sources().stream().map(Source::name).toList();
        String name = reference.find(POLICY).orElseGet(() -> reference.get(SOURCE));
        if (!names.contains(name)) {
            throw Words.unknown(part.section().title(), name, names);
        }
        Map<String, Located> fields = new LinkedHashMap<>();
        SettingsPath path = Scenario.ROOT.item(part, names.indexOf(name));
        collect(scenario.settings(), path, part.section().fields(), fields);
        Located field = fields.get(reference.get(FIELD));
        if (field == null) {
            throw Words.unknown(Message.of("analysis.goal.field"), reference.get(FIELD), fields.keySet());
        }
        return field;
    }

    /** Every parameter at or below a path, by name. Where names repeat, the first in the order of a file counts. */
    private static void collect(
            Settings root, SettingsPath path, List<? extends Field<?>> fields, Map<String, Located> into) {
        Settings own = path.in(root);
        for (Field<?> field : fields) {
            if (field instanceof Param<?> param) {
                into.putIfAbsent(param.name(), new Located(path, param));
            } else if (field instanceof Part.Group group && own.has(group)) {
                collect(root, path.group(group), group.section().fields(), into);
            } else if (field instanceof Part.Many many) {
                for (int i = 0; i < own.all(many).size(); i++) {
                    collect(root, path.item(many, i), many.section().fields(), into);
                }
            } else if (field instanceof Part.Typed<?> typed && own.has(typed)) {
                Declared type = own.find(typed).orElseThrow().type();
                collect(root, path.typed(typed), type.params(), into);
            }
        }
    }
}
