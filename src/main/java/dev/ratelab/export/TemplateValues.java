package dev.ratelab.export;

import com.samskivert.mustache.Mustache;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The named values that a template, or one of its sections, can read. */
public final class TemplateValues implements Mustache.CustomContext {
    private final Map<String, Object> values = new HashMap<>();

    /**
     * Adds a value and returns this object. A section is skipped for false, an empty list and an empty {@code Optional}.
     *
     * @param value a string, number, boolean, message or record, more {@code TemplateValues}, or a list or {@code
     *     Optional} of these. An enum is read as a section, as in <code>{{#refund.FAILED}}</code>.
     */
    public TemplateValues put(String name, Object value) {
        if (value instanceof Optional<?> optional) {
            return put(name, optional.isPresent() ? optional.get() : false);
        }
        values.put(name, value instanceof Enum<?> constant ? Map.of(constant.name(), true) : value);
        return this;
    }

    public TemplateValues putAll(TemplateValues others) {
        values.putAll(others.values);
        return this;
    }

    @Override
    public @Nullable Object get(String name) {
        return values.get(name);
    }
}
