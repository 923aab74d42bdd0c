package io.quayside.core.time;

/**
 * When an entry expires, in one number: a fixed time or, negated, the time from which its queue's retention runs. A new
 * retention thus holds for the messages that are already there, with none of them rewritten.
 */
public final class Expiry {
    private Expiry() {}

    public static long retainedFrom(long start) {
        return -start;
    }

    public static boolean isRetained(long expiry) {
        return expiry < 0;
    }

    public static long deadline(long expiry, long retentionMillis) {
        return isRetained(expiry) ? retentionMillis - expiry : expiry;
    }
}
