package io.quayside.bridge.migration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamTimesTest {
    private static final long NOW = 1_800_000_000_000L;

    private int probes;

    @ParameterizedTest
    @CsvSource({"1, 400, 100", "50, 365, 1500", "300000, 7, 9000", "300000, 365, 15000"})
    void aTimeIsNeverEarlyAndTheProbesAreBounded(int messages, long days, int mostProbes) throws IOException {
        long[] actual = new Random(1)
                .longs(messages, NOW - days * 86_400_000, NOW)
                .distinct()
                .sorted()
                .toArray();
        StreamTimes times = new StreamTimes(second -> {
            probes++;
            int found = Arrays.binarySearch(actual, second * 1000);
            int first = found < 0 ? -found - 1 : found;
            return first < actual.length ? OptionalLong.of(first) : OptionalLong.empty();
        });

        for (int offset = 0; offset < actual.length; offset++) {
            long lastOfBatch = Math.min(actual.length - 1, offset | 1023);
            assertThat(times.millisOf(offset, lastOfBatch, NOW) - actual[offset])
                    .isBetween(0L, Math.max(2000, (NOW - actual[offset]) / 999));
        }
        assertThat(probes).isLessThan(mostProbes);
    }
}
