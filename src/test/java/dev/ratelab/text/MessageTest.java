package dev.ratelab.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MessageTest {
    @Test
    void listsAndCountsReadAsEnglish() {
        assertThat(Message.anyOf(List.of("a", "b", "c")).english()).isEqualTo("a, b or c");
        assertThat(Message.allOf(List.of("a")).english()).isEqualTo("a");
        assertThat(Message.list(List.of(Counted.KEYS.of(0), Message.NONE, Counted.KEYS.of(1), Counted.KEYS.of(2000)))
                        .english())
                .isEqualTo("0 keys, 1 key, 2,000 keys");
    }

    @Test
    void aUsersTextIsNeverReadAsAPattern() {
        assertThat(Message.allOf(List.of("it's {1}", Message.verbatim("{0,choice")))
                        .english())
                .isEqualTo("it's {1} and {0,choice");
    }
}
