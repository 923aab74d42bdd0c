package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.Map;
import java.util.Optional;

/**
 * How long a queue hides a message that a consumer has given back: the minimum for each failure so far, up to the
 * maximum.
 *
 * @param delaysFailures applies to a delivery that counts as a failure
 * @param delaysReturns applies to a message that its consumer returns without calling the delivery failed
 */
public record DelayedRetry(boolean delaysFailures, boolean delaysReturns, long minMillis, long maxMillis) {
    static final String DISABLED = "disabled";
    static final String ALL = "all";
    static final String FAILED = "failed";
    static final String RETURNED = "returned";

    private static final DelayedRetry NONE = new DelayedRetry(false, false, 0, 0);

    static DelayedRetry of(QueueDefinition queue) {
        String type = queue.text(QueueSetting.DELAYED_RETRY_TYPE);
        long minMillis = queue.number(QueueSetting.DELAYED_RETRY_MIN);
        long maxMillis = queue.number(QueueSetting.DELAYED_RETRY_MAX);
        return minMillis == 0
                ? NONE
                : new DelayedRetry(
                        ALL.equals(type) || FAILED.equals(type),
                        ALL.equals(type) || RETURNED.equals(type),
                        minMillis,
                        maxMillis == 0 ? minMillis : maxMillis);
    }

    /** What is wrong with the combination of one policy's settings, if anything. */
    static Optional<String> objection(Map<QueueSetting, Value> policy) {
        Value type = policy.getOrDefault(QueueSetting.DELAYED_RETRY_TYPE, Value.of(DISABLED));
        Value min = policy.get(QueueSetting.DELAYED_RETRY_MIN);
        if (min == null) {
            return type.show().equals(DISABLED)
                    ? Optional.empty()
                    : Optional.of("delayed-retry-type " + type.show() + " needs a delayed-retry-min");
        }
        return QueueRules.limit(policy.get(QueueSetting.DELAYED_RETRY_MAX)) < QueueRules.limit(min)
                ? Optional.of("delayed-retry-max is less than delayed-retry-min")
                : Optional.empty();
    }

    /** @param failures includes the failure that has just happened */
    public long afterFailure(int failures) {
        return delaysFailures ? millis(failures) : 0;
    }

    public long afterReturn(int failures) {
        return delaysReturns ? millis(failures) : 0;
    }

    private long millis(int failures) {
        return (long) Math.min((double) minMillis * Math.max(1, failures), (double) maxMillis);
    }
}
