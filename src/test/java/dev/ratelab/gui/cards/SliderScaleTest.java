package dev.ratelab.gui.cards;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SliderScaleTest {
    static Stream<Arguments> values() {
        return Stream.of(
                Arguments.of(Kinds.POSITIVE_COUNT, "10", "11"),
                Arguments.of(Kinds.POSITIVE_COUNT, "30000", "31000"),
                Arguments.of(Kinds.RATE, "10/10s", "11/10s"),
                Arguments.of(Kinds.RATE, "0.5/s", "0.51/s"),
                Arguments.of(Kinds.POSITIVE_DURATION, "4s", "4.1s"),
                Arguments.of(Kinds.POSITIVE_DURATION, "100ms", "110ms"),
                Arguments.of(Kinds.POSITIVE_DURATION, "1d", "25h"),
                Arguments.of(Kinds.SHARE, "80%", "81%"));
    }

    @ParameterizedTest
    @MethodSource("values")
    <T> void aValueStaysPutAndEveryPositionIsValid(Kind<T> kind, String text, String nudged) {
        T value = kind.parse(text);
        SliderScale scale = SliderScale.around(kind, value).orElseThrow();
        assertThat(kind.parse(scale.text(scale.position(value)))).isEqualTo(value);
        assertThat(scale.nudged(value, 1)).isEqualTo(nudged);
        assertThat(IntStream.rangeClosed(0, 200)
                        .mapToObj(step -> kind.parse(scale.text(step / 200.0)))
                        .distinct()
                        .count())
                .isGreaterThan(50);
    }
}
