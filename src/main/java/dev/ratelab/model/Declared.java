package dev.ratelab.model;

import dev.ratelab.text.Message;
import java.util.List;

/** Something that a file names by its {@code type} and that declares its parameters: an algorithm or a pattern. */
public interface Declared {
    /** The {@code type} in a file. */
    String type();

    Message title();

    /** A sentence for menus and the reference. */
    Message summary();

    List<Param<?>> params();

    /** Refuses values that are each valid but impossible together. */
    default void check(Settings settings) {}

    /** The settings that a new card starts with. */
    default Settings starter() {
        return Section.starter(params());
    }

    /** The parameter with this name. Throws if there is none. */
    default Param<?> param(String name) {
        return params().stream()
                .filter(param -> param.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Words.unknownInFile(
                        Message.of("model.parts.field"),
                        name,
                        params().stream().map(Param::name).toList()));
    }

    static <T extends Declared> T find(List<T> all, String type) {
        return all.stream()
                .filter(each -> each.type().equalsIgnoreCase(type.strip()))
                .findFirst()
                .orElseThrow(() -> Words.unknownInFile(
                        Message.of("model.parts.type"),
                        type,
                        all.stream().map(Declared::type).toList()));
    }
}
