package io.quayside.core.api;

/** What became of a message that an operator chose to delete or move. Unless it is {@link #DONE}, nothing has changed. */
public enum RemovalOutcome {
    DONE,
    /** The message is no longer where it was listed. */
    GONE,
    /** A consumer or a transaction holds it. */
    LEASED,
    UNREADABLE,
    /** It is no dead letter, and so has no queue to go back to. */
    NO_ORIGIN,
    NO_DESTINATION,
    DESTINATION_FULL
}
