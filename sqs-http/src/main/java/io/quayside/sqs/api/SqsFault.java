package io.quayside.sqs.api;

import io.quayside.core.request.Refusal;

/** An error to answer a request with. */
public final class SqsFault extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_QUOTED_CHARACTERS = 200;

    public final SqsError error;

    public SqsFault(SqsError error, String message) {
        super(message, null, false, false);
        this.error = error;
    }

    public static SqsFault invalid(String parameter, Object value, String reason) {
        String quoted = value.toString();
        return new SqsFault(
                SqsError.INVALID_PARAMETER,
                "Value " + quoted.substring(0, Math.min(quoted.length(), MAX_QUOTED_CHARACTERS)) + " for parameter "
                        + parameter + " is invalid. Reason: " + reason);
    }

    public static SqsFault noSuchQueue() {
        return new SqsFault(SqsError.NO_SUCH_QUEUE, "The specified queue does not exist.");
    }

    public static SqsFault notSupported(String what) {
        return new SqsFault(SqsError.UNSUPPORTED, what + " is not supported.");
    }

    public static SqsFault of(Refusal refusal) {
        return switch (refusal.reason()) {
            case NOT_FOUND, LOCKED -> noSuchQueue();
            case FORBIDDEN -> new SqsFault(SqsError.ACCESS_DENIED, refusal.text());
            case CONFLICT ->
                new SqsFault(
                        SqsError.QUEUE_EXISTS,
                        "A queue already exists with the same name and a different value for attribute "
                                + QueueAttribute.nameOf(refusal.setting()));
            case INVALID ->
                new SqsFault(
                        SqsError.INVALID_ATTRIBUTE_VALUE,
                        "Invalid value for the parameter " + QueueAttribute.nameOf(refusal.setting()) + ".");
            case TOO_LARGE ->
                new SqsFault(
                        SqsError.INVALID_PARAMETER, "One or more parameters are invalid. Reason: " + refusal.text());
            case WRONG_RECEIPT ->
                new SqsFault(SqsError.INVALID_RECEIPT, "The receipt handle is not valid for this queue.");
            case NOT_LEASED ->
                new SqsFault(
                        SqsError.INVALID_PARAMETER,
                        "The value for parameter ReceiptHandle is invalid. Reason: Message does not exist or is not available for visibility timeout change.");
            case EXHAUSTED -> new SqsFault(SqsError.UNAVAILABLE, refusal.text());
        };
    }
}
