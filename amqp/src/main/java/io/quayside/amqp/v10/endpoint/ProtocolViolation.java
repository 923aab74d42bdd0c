package io.quayside.amqp.v10.endpoint;

import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.ConnectionError;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** A frame that breaks the rules of the transport layer, after which its connection cannot go on. */
public final class ProtocolViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Symbol condition;

    ProtocolViolation(Symbol condition, String description) {
        super(description, null, false, false);
        this.condition = condition;
    }

    public static ProtocolViolation framing(String description) {
        return new ProtocolViolation(ConnectionError.FRAMING_ERROR, description);
    }

    static ProtocolViolation notAllowed(String description) {
        return new ProtocolViolation(AmqpError.NOT_ALLOWED, description);
    }

    static <T> T requireField(@Nullable T value, String name) {
        if (value == null) {
            throw new ProtocolViolation(AmqpError.INVALID_FIELD, "a frame lacks its field " + name);
        }
        return value;
    }

    public ErrorCondition toCondition() {
        return new ErrorCondition(condition, getMessage());
    }
}
