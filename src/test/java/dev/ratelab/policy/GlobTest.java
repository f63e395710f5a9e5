package dev.ratelab.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.testing.Pick;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GlobTest {
    @Test
    void agreesWithARegularExpression() {
        Pick pick = new Pick(1, false);
        Function<String[], String> word = letters -> Stream.generate(() -> pick.oneOf(letters))
                .limit(pick.between(0, 6))
                .collect(Collectors.joining());
        for (int i = 0; i < 5000; i++) {
            String pattern = word.apply(new String[] {"a", "/", "*"});
            String value = word.apply(new String[] {"a", "/"});
            assertThat(new Glob(pattern).matches(value))
                    .as("%s on %s", pattern, value)
                    .isEqualTo(value.matches(pattern.replace("*", ".*")));
        }
    }
}
