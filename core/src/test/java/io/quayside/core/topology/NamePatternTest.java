package io.quayside.core.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamePatternTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "ord; my-orders; true",
                "^(?P<n>a){2}{id}$; aa{id}; true",
                "^ord; my-orders; false",
                "^(?!amq\\.).*; amq.direct; false",
                "^(?!amq\\.).*; orders; true",
                "^q[[:digit:]]+$; q12; true",
                "^q[[:digit:]]+$; qdig; false",
                "^[[:word:]-]+$; a_b-c; true"
            })
    void itMatchesAsRabbitMqsDoes(String pattern, String name, boolean expected) {
        assertThat(new NamePattern(pattern).isFoundIn(name)).isEqualTo(expected);
    }

    @Test
    void oneThatWouldBacktrackForYearsDoesNotMatch() {
        assertThat(new NamePattern("^(.*a){30}$").isFoundIn("a".repeat(200) + "b"))
                .isFalse();
    }

    @Test
    void aNameThatWouldOverflowTheStackDoesNotMatch() {
        assertThat(new NamePattern("^(\\w|-)+$").isFoundIn("a".repeat(20_000))).isFalse();
    }
}
