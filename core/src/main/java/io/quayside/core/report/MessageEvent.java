package io.quayside.core.report;

import java.util.List;

/** The events in a message's life that are counted. */
public enum MessageEvent {
    /** A producer sent a message. For a queue: a message entered it, in any way. */
    PUBLISH,
    /** An exchange passed a message to one queue. */
    ROUTE,
    /** No queue took a message, and it was dropped. */
    UNROUTABLE,
    /** No queue took a message, and it went back to its producer. */
    RETURN,
    /** A message was accepted from a producer that waits to be told so. */
    CONFIRM,
    DELIVER,
    DELIVER_SETTLED,
    GET,
    GET_SETTLED,
    /** A poll found no message. */
    GET_EMPTY,
    REDELIVER,
    ACKNOWLEDGE,
    /** A message expired, was rejected or was pushed out, whether or not it was forwarded as a dead letter. */
    DEAD_LETTER;

    /** The events that send a message to a consumer. */
    public static final List<MessageEvent> DELIVERIES = List.of(DELIVER, DELIVER_SETTLED, GET, GET_SETTLED);
}
