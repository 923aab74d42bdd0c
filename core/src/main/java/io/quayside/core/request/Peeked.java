package io.quayside.core.request;

/**
 * A message that was looked at. The delivery's receipt is not for its asker to use.
 *
 * @param deliveries how often its queue has delivered it, counting a lease that is still running
 */
public record Peeked(Delivery delivery, int deliveries) {}
