package dev.ratelab.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads and writes any declared {@link Section}. Errors name the field by its path, as in policies[0].rules[1].key. */
public final class SettingsJson {
    private static final String TYPE = Change.TYPE.name();

    private SettingsJson() {}

    public static Settings read(JsonNode node, Section section, String path) {
        expectFields(node, section.fields().stream().map(Field::name).toList(), path);
        Settings settings = readFields(node, section.fields(), path);
        return at(path, () -> section.checked(settings));
    }

    /** Refuses anything but an object whose fields all have one of these names. */
    static void expectFields(JsonNode node, List<String> names, String path) {
        expect(node.isObject(), node, "scenario.settings.notObject", path);
        node.fieldNames().forEachRemaining(name -> {
            if (!names.contains(name)) {
                throw located(
                        Words.unknownInFile(
                                Message.of("model.parts.field"),
                                name,
                                names.stream()
                                        .filter(known -> !known.equals(TYPE))
                                        .toList()),
                        path);
            }
        });
    }

    static void expectList(JsonNode node, String path) {
        expect(node.isArray(), node, "scenario.settings.notList", path);
    }

    static Settings readFields(JsonNode node, List<? extends Field<?>> fields, String path) {
        Settings settings = Settings.NONE;
        for (Field<?> field : fields) {
            JsonNode value = node.get(field.name());
            String place = path.isEmpty() ? field.name() : path + "." + field.name();
            if (value != null) {
                settings = readField(settings, field, value, place);
            } else if (field.required()) {
                throw Section.missing(field).at(place);
            }
        }
        return settings;
    }

    static Settings readField(Settings settings, Field<?> field, JsonNode value, String path) {
        if (field instanceof Param<?> param) {
            return readParam(settings, param, value, path);
        }
        if (field instanceof Part.Group group) {
            return settings.with(group, read(value, group.section(), path));
        }
        if (field instanceof Part.Changes changes) {
            return ChangesJson.read(settings, changes, value, path);
        }
        if (field instanceof Part.Many many) {
            expectList(value, path);
            try {
                many.checkSize(value.size());
            } catch (InputException problem) {
                throw problem.at(path);
            }
            return value.isEmpty()
                    ? settings
                    : settings.with(
                            many,
                            IntStream.range(0, value.size())
                                    .mapToObj(i -> read(value.get(i), many.section(), path + "[" + i + "]"))
                                    .toList());
        }
        return readTyped(settings, (Part.Typed<?>) field, value, path);
    }

    private static <D extends Declared> Settings readTyped(
            Settings settings, Part.Typed<D> part, JsonNode value, String path) {
        D type = readType(part, value, path);
        expectFields(
                value,
                Stream.concat(Stream.of(TYPE), type.params().stream().map(Param::name))
                        .toList(),
                path);
        Settings own = readFields(value, type.params(), path);
        return settings.with(part, at(path, () -> new Spec<>(type, own)));
    }

    static <D extends Declared> D readType(Part.Typed<D> part, JsonNode value, String path) {
        expect(value.isObject(), value, "scenario.settings.notObject", path);
        return at(path + "." + TYPE, () -> {
            if (!value.has(TYPE)) {
                throw InputException.of(
                        "scenario.settings.missingType",
                        Message.list(part.types().stream().map(Declared::type).toList()));
            }
            return Declared.find(part.types(), value.get(TYPE).asText());
        });
    }

    @SuppressWarnings("unchecked") // A Several's value is the list that it parses.
    private static <T> Settings readParam(Settings settings, Param<T> param, JsonNode value, String path) {
        if (param.kind() instanceof Kind.ListOf<?> several) {
            List<String> texts = (value.isArray() ? value.valueStream() : Stream.of(value))
                    .map(item -> text(item, path))
                    .toList();
            return texts.isEmpty() && !param.required()
                    ? settings
                    : settings.with(param, (T) at(path, () -> several.parseEach(texts)));
        }
        String text = text(value, path);
        return text.isBlank() && List.of(Kinds.TEXT, Kinds.NAME).contains(param.kind()) && !param.required()
                ? settings
                : settings.with(param, at(path, () -> param.kind().parse(text)));
    }

    private static String text(JsonNode value, String path) {
        expect(value.isValueNode() && !value.isNull(), value, "scenario.settings.notValue", path);
        return value.asText();
    }

    private static void expect(boolean met, JsonNode found, String complaintKey, String path) {
        if (!met) {
            Message what = found.isArray()
                    ? Message.of("scenario.settings.aList")
                    : found.isObject()
                            ? Message.of("scenario.settings.anObject")
                            : Message.verbatim(found.isTextual() ? Words.quote(found.asText()) : found.asText());
            throw located(InputException.of(complaintKey, what, "{ }"), path);
        }
    }

    private static <T> T at(String path, Supplier<T> step) {
        return path.isEmpty() ? step.get() : InputException.within(path, step);
    }

    private static InputException located(InputException problem, String path) {
        return path.isEmpty() ? problem : problem.at(path);
    }

    /** Adds the given fields to the object, in their declared order. */
    public static ObjectNode write(Settings settings, List<? extends Field<?>> fields, ObjectNode into) {
        for (Field<?> field : fields) {
            if (!settings.has(field)) {
                continue;
            }
            if (field instanceof Param<?> param) {
                into.set(param.name(), writeParam(settings, param));
            } else if (field instanceof Part.Group group) {
                write(settings.find(group).orElseThrow(), group.section().fields(), into.putObject(group.name()));
            } else if (field instanceof Part.Many many) {
                ArrayNode items = into.putArray(many.name());
                settings.all(many).forEach(item -> write(item, many.section().fields(), items.addObject()));
            } else if (field instanceof Part.Changes changes) {
                ChangesJson.write(changes.of(settings), into.putArray(changes.name()));
            } else if (field instanceof Part.Typed<?> typed) {
                Spec<?> spec = settings.find(typed).orElseThrow();
                write(
                        spec.settings(),
                        spec.type().params(),
                        into.putObject(typed.name()).put(TYPE, spec.type().type()));
            }
        }
        return into;
    }

    /** A parameter's given or usual value. */
    static <T> JsonNode writeParam(Settings settings, Param<T> param) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (param.kind() instanceof Kind.ListOf<?>) {
            // Lists whose default is one value, such as key and cost, are written as that value when they can be.
            List<String> texts = texts(param.kind(), settings.get(param));
            if (texts.size() == 1 && !param.required() && param.defaultValue() != null) {
                return texts.get(0).matches("\\d{1,18}")
                        ? nodes.numberNode(Long.parseLong(texts.get(0)))
                        : nodes.textNode(texts.get(0));
            }
            ArrayNode array = nodes.arrayNode();
            texts.forEach(array::add);
            return array;
        }
        String text = settings.text(param);
        if (param.kind() instanceof Kind.Count || param.kind() instanceof Kind.Decimal) {
            return DecimalNode.valueOf(new BigDecimal(text));
        }
        return param.kind() instanceof Kind.Flag ? nodes.booleanNode(Boolean.parseBoolean(text)) : nodes.textNode(text);
    }

    @SuppressWarnings("unchecked") // A Several's value is a list of its items.
    private static <E> List<String> texts(Kind<?> several, Object value) {
        return ((Kind.ListOf<E>) several).formatEach((List<E>) value);
    }
}
