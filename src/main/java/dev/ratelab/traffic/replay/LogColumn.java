package dev.ratelab.traffic.replay;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Says which of a log's columns plays a role, written {@code time=created_at}. */
public record LogColumn(Role role, String name) {
    /** What a column can say about a request. */
    public enum Role {
        OFFSET_MS,
        TIME,
        END,
        DATE,
        CLIENT,
        IP,
        USER,
        FORWARDED,
        TIER,
        REQUEST,
        METHOD,
        PATH,
        STATUS,
        COST,
        DURATION_S,
        DURATION_MS,
        DURATION_US,
        DURATION_NS;

        public static final Set<Role> TIMES = Set.of(OFFSET_MS, TIME, END);
        public static final List<Role> DURATIONS = List.of(DURATION_NS, DURATION_US, DURATION_MS, DURATION_S);

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static LogColumn parse(String text) {
        String[] sides = text.split("=", 2);
        if (sides.length < 2 || sides[1].isBlank()) {
            throw new InputException(Words.quote(text) + " is not a role and a column, such as time=created_at");
        }
        List<String> words = Arrays.stream(Role.values()).map(Role::word).toList();
        int index = words.indexOf(sides[0].strip().toLowerCase(Locale.ROOT).replace('-', '_'));
        if (index < 0) {
            throw Words.unknown("role", sides[0].strip(), words);
        }
        return new LogColumn(Role.values()[index], sides[1].strip());
    }

    @Override
    public String toString() {
        return role.word() + "=" + name;
    }
}
