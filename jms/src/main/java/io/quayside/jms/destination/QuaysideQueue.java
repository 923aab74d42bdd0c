package io.quayside.jms.destination;

import jakarta.jms.Queue;

/** The queue of this name. */
public final class QuaysideQueue extends QuaysideDestination implements Queue {
    private static final long serialVersionUID = 1;

    public QuaysideQueue() {
        this("");
    }

    public QuaysideQueue(String name) {
        super(Kind.QUEUE, name);
    }

    @Override
    public String getQueueName() {
        return getName();
    }
}
