package dev.ratelab.scenario;

import dev.ratelab.model.Field;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Part;
import dev.ratelab.sim.Scenario;
import java.util.List;

/** The reference page for every field of a scenario, generated from the declarations. */
public final class Reference {
    private Reference() {}

    public static String write() {
        StringBuilder page = new StringBuilder(
                "# Field reference\n\n`ratelab schema --markdown` writes this page. [The format](format.md) explains how the fields work together.\n");
        add(page, "##", "Scenario", "", Scenario.SECTION.fields());
        return page.toString();
    }

    private static void add(
            StringBuilder page, String level, String title, String intro, List<? extends Field<?>> fields) {
        List<List<String>> rows = fields.stream()
                .map(field -> List.of(
                        "`" + field.name() + "`",
                        kind(field),
                        usual(field),
                        field.help().text()))
                .toList();
        page.append('\n')
                .append(level)
                .append(' ')
                .append(title)
                .append("\n\n")
                .append(intro.isEmpty() ? "" : intro + "\n\n");
        page.append("| Field | Value | Default | Meaning |\n| --- | --- | --- | --- |\n");
        rows.forEach(row -> page.append("| ")
                .append(String.join(" | ", row).replace("*", "\\*"))
                .append(" |\n"));
        for (Field<?> field : fields) {
            if (field instanceof Part.Group group) {
                add(page, "##", group.label(), "", group.section().fields());
            } else if (field instanceof Part.Many many) {
                add(
                        page,
                        "##",
                        many.label(),
                        "Each " + many.section().noun() + " has these fields.",
                        many.section().fields());
            } else if (field instanceof Part.Typed<?> typed) {
                page.append("\n## ").append(typed.label()).append(" types\n");
                typed.types()
                        .forEach(type -> add(
                                page,
                                "###",
                                "`" + type.type() + "`",
                                type.summary().text(),
                                type.params()));
            }
        }
    }

    private static String kind(Field<?> field) {
        if (field instanceof Param<?> param) {
            return param.kind().describe().text();
        }
        return field instanceof Part.Many many ? "up to " + Numbers.grouped(many.most()) + " objects" : "object";
    }

    private static String usual(Field<?> field) {
        if (field.required()) {
            return "required";
        }
        return field instanceof Param<?> param
                ? param.usualText().map(text -> "`" + text + "`").orElse("")
                : "";
    }
}
