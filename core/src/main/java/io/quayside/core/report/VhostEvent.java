package io.quayside.core.report;

/** The events that are counted for a vhost as a whole. */
public enum VhostEvent {
    CONNECTION_OPENED,
    CONNECTION_CLOSED,
    CHANNEL_OPENED,
    CHANNEL_CLOSED,
    /** A client declared a queue, whether or not it existed. */
    QUEUE_DECLARED,
    QUEUE_CREATED,
    QUEUE_DELETED,
    MESSAGE_EXPIRED,
    MESSAGE_REJECTED,
    /** A full queue dropped its oldest message. */
    MESSAGE_PUSHED_OUT,
    DELIVERY_LIMIT_REACHED
}
