package dev.ratelab.traffic;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.pattern.TrafficPattern;
import dev.ratelab.traffic.pattern.TrafficPatterns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Synthetic traffic to lay over a log. Unless its fields say otherwise, it is an abusive Poisson source. */
public final class Attack {
    private static final String TYPE = "type";

    private Attack() {}

    /** Reads {@code 50/s}, or fields of a source and its pattern: {@code rate=50/s,clients=20,from=10m}. */
    public static Source parse(String text) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (String field : text.split(",(?=\\s*\\w+=)", -1)) {
            String[] sides = field.split("=", 2);
            fields.put(sides.length == 1 ? "rate" : sides[0].strip(), sides[sides.length - 1]);
        }
        return of(fields);
    }

    /** A source from the text of its fields and its pattern's, by their names. */
    public static Source of(Map<String, String> fields) {
        TrafficPattern type = Declared.find(TrafficPatterns.ALL, fields.getOrDefault(TYPE, "poisson"));
        Map<String, Param<?>> known = new LinkedHashMap<>();
        Stream.of(List.of(Source.NAME, Source.ABUSIVE), Source.PATTERN_ONLY, type.params())
                .flatMap(List::stream)
                .forEach(field -> known.put(field.name(), (Param<?>) field));
        Settings source = Settings.NONE.with(Source.NAME, "Attack").with(Source.ABUSIVE, true);
        Settings pattern = Settings.NONE;
        for (Map.Entry<String, String> field : fields.entrySet()) {
            Param<?> param = known.get(field.getKey());
            if (param != null && type.params().contains(param)) {
                pattern = with(pattern, param, field.getValue());
            } else if (param != null) {
                source = with(source, param, field.getValue());
            } else if (!field.getKey().equals(TYPE)) {
                throw Words.unknown(Message.of("traffic.source.field"), field.getKey(), known.keySet());
            }
        }
        for (Param<?> param : type.params()) {
            if (param.required() && !pattern.has(param)) {
                throw Section.missing(param).at(param.name());
            }
        }
        return new Source(Source.SECTION.checked(source.with(Source.PATTERN, new Spec<>(type, pattern))));
    }

    private static Settings with(Settings settings, Param<?> param, String text) {
        return InputException.within(param.name(), () -> settings.withText(param, text));
    }
}
