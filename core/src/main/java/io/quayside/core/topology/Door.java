package io.quayside.core.topology;

/** The side that a queue was declared from. Each has its own rule for declaring it again. */
public enum Door {
    AMQP,
    SQS
}
