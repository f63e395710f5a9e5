package dev.ratelab.traffic;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One entry of a mix, written "10 (5%)". Entries without a share divide what the others leave. */
public record Weighted<T>(T value, OptionalDouble share) {
    private static final Pattern WITH_SHARE = Pattern.compile("(.*)\\(([^(]*)\\)");

    static <T> Kind<List<Weighted<T>>> mixOf(Message syntax, Function<String, T> reader) {
        return new Kind.ListOf<>(new Kind.Text<>(syntax, text -> {
            Matcher parts = WITH_SHARE.matcher(text.strip());
            return parts.matches()
                    ? new Weighted<>(
                            reader.apply(parts.group(1).strip()), OptionalDouble.of(Kinds.SHARE.parse(parts.group(2))))
                    : new Weighted<>(reader.apply(text.strip()), OptionalDouble.empty());
        }));
    }

    static <T> List<Weighted<T>> only(T value) {
        return List.of(new Weighted<>(value, OptionalDouble.empty()));
    }

    /** Each entry's share. Refuses a mix whose shares do not add up to about 100%. */
    static <T> double[] shares(List<Weighted<T>> mix) {
        double given =
                mix.stream().mapToDouble(entry -> entry.share().orElse(0)).sum();
        long open = mix.stream().filter(entry -> entry.share().isEmpty()).count();
        if (given > 1.011 || (open == 0 && given < 0.989)) {
            throw InputException.of("traffic.source.shares", Numbers.percent(given));
        }
        return mix.stream()
                .mapToDouble(entry -> entry.share().orElse(Math.max(0, 1 - given) / open))
                .toArray();
    }

    @Override
    public String toString() {
        return share.isEmpty() ? String.valueOf(value) : value + " (" + Kinds.SHARE.format(share.getAsDouble()) + ")";
    }
}
