package dev.ratelab.traffic.replay;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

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

        /** Each unit is a thousand times the one before. */
        public static final List<Role> DURATIONS = List.of(DURATION_NS, DURATION_US, DURATION_MS, DURATION_S);

        /** The user and the forwarded addresses are read only if they are the key. */
        public boolean isAlwaysRead() {
            return this != USER && this != FORWARDED;
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static LogColumn parse(String text) {
        String[] sides = text.split("=", 2);
        InputException.check(sides.length == 2 && !sides[1].isBlank(), "traffic.replay.badColumn", Words.quote(text));
        String role = sides[0].strip();
        try {
            return new LogColumn(Role.valueOf(role.toUpperCase(Locale.ROOT).replace('-', '_')), sides[1].strip());
        } catch (IllegalArgumentException e) {
            List<String> known = Stream.of(Role.values()).map(Role::word).toList();
            throw Words.unknown(Message.of("traffic.replay.role"), role, known);
        }
    }

    @Override
    public String toString() {
        return role.word() + "=" + name;
    }
}
