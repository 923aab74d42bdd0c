package io.quayside.core.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RateSamplerTest {
    private final RateSampler sampler = new RateSampler();

    @Test
    void theRateIsOfTheLastTwoReadingsThatAreFiveSecondsApart() {
        assertThat(List.of(
                        sampler.read(100, 1000),
                        sampler.read(130, 5999),
                        sampler.read(150, 6000),
                        sampler.read(0, 7000),
                        sampler.read(50, 16_000)))
                .containsExactly(
                        new Figure(100, 0),
                        new Figure(130, 0),
                        new Figure(150, 10),
                        new Figure(0, 10),
                        new Figure(50, -10));
    }

    @Test
    void aClockThatGoesBackStartsItAgain() {
        sampler.read(0, 60_000);
        sampler.read(10, 1000);

        assertThat(sampler.read(20, 6000).perSecond()).isEqualTo(2);
    }
}
