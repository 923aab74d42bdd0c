package io.quayside.core.api;

/** The protocol's end of a consumer. It is called on its connection's executor. */
public interface DeliveryListener {
    void deliver(Delivery delivery);

    /** On a quorum queue with a single active consumer: says at the start, and at each change, whether this is it. */
    default void activityChanged(boolean isActive) {}

    /** The consumer has ended because its queue was deleted. */
    void cancelled();

    /** The consumer has ended because its user may no longer read the queue, or because the queue is out of service. */
    default void refused(Refusal why) {
        cancelled();
    }
}
