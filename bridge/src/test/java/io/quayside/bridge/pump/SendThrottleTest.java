package io.quayside.bridge.pump;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SendThrottleTest {
    private final SendThrottle throttle = new SendThrottle();

    @Test
    void aSendWaitsUntilTheLastSecondHasRoom() {
        throttle.recordSend(0, 2);
        assertThat(throttle.nextSendAt(300, 2)).isEqualTo(300);

        throttle.recordSend(300, 2);
        assertThat(throttle.nextSendAt(400, 2)).isEqualTo(1000);
        assertThat(throttle.nextSendAt(1000, 2)).isEqualTo(1000);

        throttle.recordSend(1000, 2);
        assertThat(throttle.nextSendAt(1000, 2)).isEqualTo(1300);
    }

    @Test
    void aChangedLimitAppliesAtOnce() {
        for (long now = 0; now < 300; now += 100) {
            throttle.recordSend(now, 3);
        }

        assertThat(throttle.nextSendAt(300, BridgeTarget.UNTHROTTLED)).isEqualTo(300);
        assertThat(throttle.nextSendAt(300, 1)).isEqualTo(1200);
    }
}
