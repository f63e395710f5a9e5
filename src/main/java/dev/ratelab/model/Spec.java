package dev.ratelab.model;

import java.util.stream.Collectors;

/** An algorithm or pattern with settings that it accepts. */
public record Spec<T extends Declared>(T type, Settings settings) {
    public Spec {
        type.check(settings);
    }

    public static <T extends Declared> Spec<T> starter(T type) {
        return new Spec<>(type, type.starter());
    }

    public Spec<T> with(Settings next) {
        return new Spec<>(type, next);
    }

    /** Another type, keeping the values of the parameters that both declare. */
    public Spec<T> as(T other) {
        Settings next = other.starter();
        for (Param<?> param : other.params()) {
            boolean shared = type.params().stream()
                    .anyMatch(
                            own -> own.name().equals(param.name()) && own.kind().equals(param.kind()));
            if (shared && param.required() && settings.has(param)) {
                next = next.withText(param, settings.text(param));
            }
        }
        return new Spec<>(other, next);
    }

    /** "capacity 10, refill 1/s". */
    public String describe() {
        return type.params().stream()
                .filter(settings::has)
                .map(param -> param.name() + " " + settings.text(param))
                .collect(Collectors.joining(", "));
    }
}
