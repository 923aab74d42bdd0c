package io.quayside.core.request;

/** What became of a published message. */
public enum Placement {
    TAKEN,
    /** Its route leads to no queue. */
    UNROUTABLE,
    /** A queue on its route was full. Any others have taken it. */
    REFUSED
}
