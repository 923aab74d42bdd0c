package io.quayside.core.request;

/**
 * How a consumer gives one message back.
 *
 * @param failed whether the delivery counts
 * @param elsewhere whether this consumer is never to get it again
 * @param delayMillis how long it stays hidden first, whatever becomes of the session
 * @param maxDeliveries how often a failed one may be delivered by a queue that keeps dead letters and has no limit
 */
public record Handback(boolean failed, boolean elsewhere, long delayMillis, long maxDeliveries) {}
