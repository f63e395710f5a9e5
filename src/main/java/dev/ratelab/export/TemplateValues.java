package dev.ratelab.export;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The named values that a template, or one of its sections, can read. */
public final class TemplateValues {
    private final Map<String, Object> values = new HashMap<>();

    /**
     * Adds a value and returns this object.
     *
     * @param value a string, number, boolean or message, more {@code TemplateValues}, or a list or {@code Optional} of
     *     these. A section is skipped for false, an empty list and an empty {@code Optional}.
     */
    public TemplateValues put(String name, Object value) {
        values.put(
                name,
                value instanceof Optional<?> optional
                        ? optional.map(Object.class::cast).orElse(false)
                        : value);
        return this;
    }

    /** Adds all the values of another object, and returns this one. */
    public TemplateValues putAll(TemplateValues others) {
        values.putAll(others.values);
        return this;
    }

    Optional<Object> find(String name) {
        return Optional.ofNullable(values.get(name));
    }
}
