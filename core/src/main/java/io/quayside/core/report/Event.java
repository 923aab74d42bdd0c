package io.quayside.core.report;

import java.util.List;

/** What is counted of messages. */
public enum Event {
    /** Sent by a producer; for a queue, put into it in any way. */
    PUBLISH,
    /** Once for each queue that an exchange passed one to. */
    ROUTE,
    UNROUTABLE,
    DELIVER,
    DELIVER_SETTLED,
    GET,
    GET_SETTLED,
    REDELIVER,
    ACKNOWLEDGE,
    /** Expired, rejected or pushed out, whether or not it became a dead letter. */
    DIE;

    /** Each way of going out to a consumer. */
    public static final List<Event> OUT = List.of(DELIVER, DELIVER_SETTLED, GET, GET_SETTLED);
}
