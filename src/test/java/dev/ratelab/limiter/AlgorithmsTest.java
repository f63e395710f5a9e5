package dev.ratelab.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AlgorithmsTest {
    static List<Algorithm> all() {
        return Algorithms.ALL;
    }

    @ParameterizedTest
    @MethodSource("all")
    void inheritsTheContractSuite(Algorithm algorithm) {
        assertThat(LimiterContract.of(algorithm).algorithm()).isEqualTo(algorithm);
    }

    @Test
    void typesAndTitlesAreUnique() {
        assertThat(Algorithms.ALL.stream().map(Algorithm::type)).doesNotHaveDuplicates();
        assertThat(Algorithms.ALL.stream().map(Algorithm::title)).doesNotHaveDuplicates();
    }
}
