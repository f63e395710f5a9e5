package dev.ratelab.scenario;

import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.util.List;

/** The reference page for every field of a scenario, generated from the declarations. */
public final class Reference {
    private Reference() {}

    public static String write() {
        StringBuilder page =
                new StringBuilder(Message.of("scenario.reference.head").english());
        add(page, "##", Message.of("scenario.reference.scenario").english(), "", Scenario.SECTION.fields());
        return page.toString();
    }

    private static void add(
            StringBuilder page, String level, String title, String intro, List<? extends Field<?>> fields) {
        List<List<String>> rows = fields.stream()
                .map(field -> List.of(
                        "`" + field.name() + "`",
                        kind(field),
                        usual(field),
                        field.help().english()))
                .toList();
        page.append('\n')
                .append(level)
                .append(' ')
                .append(title)
                .append("\n\n")
                .append(intro.isEmpty() ? "" : intro + "\n\n");
        page.append(Message.of("scenario.reference.columns").english()).append("\n| --- | --- | --- | --- |\n");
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
                        Message.of("scenario.reference.each", many.section().title())
                                .english(),
                        many.section().fields());
            } else if (field instanceof Part.Typed<?> typed) {
                page.append("\n## ")
                        .append(Message.of("scenario.reference.types", typed.label())
                                .english())
                        .append('\n');
                typed.types()
                        .forEach(type -> add(
                                page,
                                "###",
                                "`" + type.type() + "`",
                                type.summary().english(),
                                type.params()));
            }
        }
    }

    private static String kind(Field<?> field) {
        if (field instanceof Param<?> param) {
            return param.kind().describe().english();
        }
        if (field instanceof Part.Changes changes) {
            return Message.of(
                            "scenario.reference.changes",
                            Message.list(changes.fields().stream()
                                    .map(each -> "`" + each.name() + "`")
                                    .toList()))
                    .english();
        }
        return (field instanceof Part.Many many
                        ? Message.of("scenario.reference.objects", many.most())
                        : Message.of("scenario.reference.object"))
                .english();
    }

    private static String usual(Field<?> field) {
        if (field.required()) {
            return Message.of("scenario.reference.required").english();
        }
        return field instanceof Param<?> param
                ? param.defaultText().map(text -> "`" + text + "`").orElse("")
                : "";
    }
}
