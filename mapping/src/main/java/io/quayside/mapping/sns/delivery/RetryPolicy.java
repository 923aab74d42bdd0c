package io.quayside.mapping.sns.delivery;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * SNS's {@code healthyRetryPolicy}. Retries come in four phases: without delay, at the shortest delay, with rising
 * delays, and at the longest delay.
 *
 * @param retries the number in all four phases together
 */
public record RetryPolicy(
        int minDelaySeconds,
        int maxDelaySeconds,
        int retries,
        int noDelayRetries,
        int minDelayRetries,
        int maxDelayRetries,
        BackoffFunction backoff) {
    /** Ten attempts in eight and a half minutes. SNS's own default gives up after one minute. */
    public static final RetryPolicy DEFAULT = new RetryPolicy(1, 256, 9, 0, 0, 0, BackoffFunction.EXPONENTIAL);

    /** The delay before each retry. */
    public List<Duration> delays() {
        return IntStream.range(0, retries)
                .mapToObj(retry -> Duration.ofSeconds(delaySeconds(retry)))
                .toList();
    }

    private int delaySeconds(int retry) {
        int step = retry - noDelayRetries - minDelayRetries;
        int steps = retries - noDelayRetries - minDelayRetries - maxDelayRetries;
        if (retry < noDelayRetries) {
            return 0;
        } else if (step < 0) {
            return minDelaySeconds;
        }
        return step < steps
                ? minDelaySeconds + backoff.addedSeconds(step, steps - 1, maxDelaySeconds - minDelaySeconds)
                : maxDelaySeconds;
    }
}
