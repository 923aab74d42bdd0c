package io.quayside.amqp.v091;

import io.quayside.core.api.Refusal;

enum ReplyCode {
    NO_ROUTE(312, false),
    CONNECTION_FORCED(320, true),
    ACCESS_REFUSED(403, false),
    NOT_FOUND(404, false),
    RESOURCE_LOCKED(405, false),
    PRECONDITION_FAILED(406, false),
    FRAME_ERROR(501, true),
    COMMAND_INVALID(503, true),
    CHANNEL_ERROR(504, true),
    UNEXPECTED_FRAME(505, true),
    RESOURCE_ERROR(506, true),
    NOT_ALLOWED(530, true),
    NOT_IMPLEMENTED(540, true);

    final int number;

    /** False if the error closes only the channel. */
    final boolean closesConnection;

    ReplyCode(int number, boolean closesConnection) {
        this.number = number;
        this.closesConnection = closesConnection;
    }

    static ReplyCode of(Refusal.Reason reason) {
        return switch (reason) {
            case NOT_FOUND -> NOT_FOUND;
            case LOCKED -> RESOURCE_LOCKED;
            case FORBIDDEN, IN_USE -> ACCESS_REFUSED;
            case CONFLICT,
                    INVALID,
                    TOO_LARGE,
                    WRONG_RECEIPT,
                    NOT_LEASED,
                    LEASE_EXPIRED,
                    LEASE_TOO_LONG,
                    REDRIVE_RUNNING,
                    LIMIT_REACHED -> PRECONDITION_FAILED;
            // This code closes only the channel, so the connection's other consumers continue.
            case DAMAGED -> PRECONDITION_FAILED;
            case UNSUPPORTED -> NOT_IMPLEMENTED;
            case EXHAUSTED -> RESOURCE_ERROR;
        };
    }
}
