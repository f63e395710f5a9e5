package dev.ratelab.model.field;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A declared parameter. Forms, validation, the JSON Schema and the reference page all follow from these.
 *
 * @param defaultValue the default, or for a required parameter the value that a new card starts with
 */
public record Param<T>(
        String name,
        Kind<T> kind,
        boolean required,
        @Nullable T defaultValue,
        String helpKey) implements Field<T> {
    public static <T> Param<T> required(String name, Kind<T> kind, String example, String helpKey) {
        return new Param<>(name, kind, true, kind.parse(example), helpKey);
    }

    public static <T> Param<T> withDefault(String name, Kind<T> kind, T byDefault, String helpKey) {
        return new Param<>(name, kind, false, byDefault, helpKey);
    }

    /** A parameter whose absence has a meaning of its own, which the help states. */
    public static <T> Param<T> optional(String name, Kind<T> kind, String helpKey) {
        return new Param<>(name, kind, false, null, helpKey);
    }

    public static <E extends Enum<E>> Param<E> choice(String name, E byDefault, String helpKey) {
        return withDefault(name, new Kind.Choice<>(byDefault.getDeclaringClass()), byDefault, helpKey);
    }

    /** Java needs a tenth of a short run to set up a record's generated {@code equals}, so this one is written out. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Param<?> that
                        && name.equals(that.name)
                        && helpKey.equals(that.helpKey)
                        && required == that.required
                        && kind.equals(that.kind)
                        && Objects.equals(defaultValue, that.defaultValue));
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    public Optional<String> defaultText() {
        return Optional.ofNullable(defaultValue).map(kind::format);
    }
}
