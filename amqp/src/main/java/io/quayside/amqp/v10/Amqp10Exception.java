package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Refusal;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;

/** An AMQP 1.0 error condition, with which a link, a message or a connection is refused. */
final class Amqp10Exception extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Symbol condition;

    /** The name of the invalid field, or empty. */
    private final String field;

    Amqp10Exception(Symbol condition, String description) {
        this(condition, description, "");
    }

    private Amqp10Exception(Symbol condition, String description, String field) {
        super(description, null, false, false);
        this.condition = condition;
        this.field = field;
    }

    static Amqp10Exception invalid(String field, String description) {
        return new Amqp10Exception(AmqpError.INVALID_FIELD, description, field);
    }

    static Amqp10Exception consumerTimeout(long timeoutMillis) {
        return new Amqp10Exception(
                AmqpError.PRECONDITION_FAILED,
                "a delivery was not settled within the consumer timeout of " + timeoutMillis + " ms");
    }

    static Amqp10Exception of(Refusal refusal) {
        Symbol condition = switch (refusal.reason()) {
            case NOT_FOUND -> AmqpError.NOT_FOUND;
            case LOCKED, IN_USE -> AmqpError.RESOURCE_LOCKED;
            case FORBIDDEN -> AmqpError.UNAUTHORIZED_ACCESS;
            case CONFLICT, WRONG_RECEIPT, NOT_LEASED, LEASE_EXPIRED, LEASE_TOO_LONG, REDRIVE_RUNNING ->
                AmqpError.PRECONDITION_FAILED;
            case INVALID -> AmqpError.INVALID_FIELD;
            case TOO_LARGE, EXHAUSTED, LIMIT_REACHED -> AmqpError.RESOURCE_LIMIT_EXCEEDED;
            case UNSUPPORTED -> AmqpError.NOT_IMPLEMENTED;
            case DAMAGED -> AmqpError.INTERNAL_ERROR;
        };
        return new Amqp10Exception(condition, refusal.text());
    }

    static Amqp10Exception notSupported(String what) {
        return new Amqp10Exception(AmqpError.NOT_IMPLEMENTED, what + " are not supported");
    }

    boolean is(Symbol other) {
        return condition.equals(other);
    }

    String description() {
        return requireNonNull(getMessage());
    }

    ErrorCondition toCondition() {
        ErrorCondition error = new ErrorCondition(condition, getMessage());
        if (!field.isEmpty()) {
            error.setInfo(Map.of(Symbol.valueOf("invalid-field"), Symbol.valueOf(field)));
        }
        return error;
    }

    Rejected toRejected() {
        Rejected rejected = new Rejected();
        rejected.setError(toCondition());
        return rejected;
    }
}
