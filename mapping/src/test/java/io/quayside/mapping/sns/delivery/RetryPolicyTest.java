package io.quayside.mapping.sns.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RetryPolicyTest {
    private static String seconds(RetryPolicy policy) {
        return policy.delays().stream()
                .map(delay -> Long.toString(delay.toSeconds()))
                .collect(Collectors.joining(" "));
    }

    @Test
    void theFourPhasesFollowEachOther() {
        assertThat(seconds(new RetryPolicy(3, 30, 9, 2, 2, 2, BackoffFunction.LINEAR)))
                .isEqualTo("0 0 3 3 3 16 30 30 30");
    }

    @ParameterizedTest
    @CsvSource({
        "LINEAR, 2 10 19 28 37 46 55 64",
        "ARITHMETIC, 2 4 8 15 24 35 48 64",
        "GEOMETRIC, 2 3 6 12 20 32 46 64",
        "EXPONENTIAL, 2 2 4 6 11 20 35 64"
    })
    void eachFunctionRisesFromTheShortestDelayToTheLongest(BackoffFunction function, String delays) {
        assertThat(seconds(new RetryPolicy(2, 64, 8, 0, 0, 0, function))).isEqualTo(delays);
    }

    @ParameterizedTest
    @EnumSource
    void delaysNeverFallOrLeaveTheirRange(BackoffFunction function) {
        for (int retries = 1; retries <= 20; retries++) {
            for (int max = 5; max <= 30; max++) {
                Duration longest = Duration.ofSeconds(max);
                assertThat(new RetryPolicy(5, max, retries, 0, 0, 0, function).delays())
                        .startsWith(Duration.ofSeconds(5))
                        .isSorted()
                        .allMatch(delay -> delay.compareTo(longest) <= 0);
            }
        }
    }

    @Test
    void theDefaultDoublesItsDelays() {
        assertThat(seconds(RetryPolicy.DEFAULT)).isEqualTo("1 2 4 8 16 32 64 128 256");
    }
}
