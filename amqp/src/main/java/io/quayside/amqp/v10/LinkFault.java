package io.quayside.amqp.v10;

import io.quayside.core.request.Refusal;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;

/** A reason to refuse a link or a message. */
final class LinkFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Symbol condition;

    LinkFault(Symbol condition, String description) {
        super(description, null, false, false);
        this.condition = condition;
    }

    static LinkFault of(Refusal refusal) {
        Symbol condition = switch (refusal.reason()) {
            case NOT_FOUND -> AmqpError.NOT_FOUND;
            case LOCKED -> AmqpError.RESOURCE_LOCKED;
            case FORBIDDEN -> AmqpError.UNAUTHORIZED_ACCESS;
            case CONFLICT, WRONG_RECEIPT, NOT_LEASED -> AmqpError.PRECONDITION_FAILED;
            case INVALID -> AmqpError.INVALID_FIELD;
            case TOO_LARGE, EXHAUSTED -> AmqpError.RESOURCE_LIMIT_EXCEEDED;
        };
        return new LinkFault(condition, refusal.text());
    }

    static LinkFault notSupported(String what) {
        return new LinkFault(AmqpError.NOT_IMPLEMENTED, what + " are not supported");
    }

    ErrorCondition toCondition() {
        return new ErrorCondition(condition, getMessage());
    }
}
