package io.quayside.sqs.api;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Refusal;
import org.jspecify.annotations.Nullable;

/** An AWS error with which to answer a request. */
public final class AwsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** A message may quote a value of any size. It is shortened in the middle, because its end gives the reason. */
    private static final int MAX_CHARACTERS_EACH_END = 500;

    public final AwsError error;

    /** The request's vhost, if the only problem is that another node serves it. Otherwise null. */
    public final @Nullable String remoteVhost;

    public AwsException(AwsError error, String message) {
        this(error, message, null);
    }

    private AwsException(AwsError error, String message, @Nullable String remoteVhost) {
        super(shortened(message), null, false, false);
        this.error = error;
        this.remoteVhost = remoteVhost;
    }

    public static AwsException servedElsewhere(String vhost) {
        return new AwsException(AwsError.UNAVAILABLE, "The account is not being served here now.", vhost);
    }

    public String text() {
        return requireNonNull(getMessage());
    }

    /** An invalid parameter, in SQS's wording. */
    public static AwsException invalid(String parameter, Object value, String reason) {
        return new AwsException(
                AwsError.INVALID_VALUE,
                "Value " + value + " for parameter " + parameter + " is invalid. Reason: " + reason);
    }

    /** An invalid parameter, in SNS's wording. */
    public static AwsException invalidParameter(String what) {
        return new AwsException(AwsError.INVALID_PARAMETER, "Invalid parameter: " + what);
    }

    public static AwsException invalid(AwsService service, String parameter, Object value, String reason) {
        return service == AwsService.SNS
                ? invalidParameter(parameter + " Reason: " + reason)
                : invalid(parameter, value, reason);
    }

    public static AwsException missing(AwsService service, String parameter) {
        return service == AwsService.SNS
                ? invalidParameter(parameter + " Reason: no value for required parameter")
                : new AwsException(
                        AwsError.MISSING_PARAMETER, "The request must contain the parameter " + parameter + ".");
    }

    public static AwsException notFound(AwsService service) {
        return service == AwsService.SNS
                ? new AwsException(AwsError.NOT_FOUND, "Topic does not exist")
                : new AwsException(AwsError.NO_SUCH_QUEUE, "The specified queue does not exist.");
    }

    public static AwsException denied(AwsService service, String why) {
        return new AwsException(service == AwsService.SNS ? AwsError.NOT_AUTHORIZED : AwsError.ACCESS_DENIED, why);
    }

    /** The default translation of a refusal, for actions that have no wording of their own. */
    public static AwsException of(AwsService service, Refusal refusal) {
        String text = textOf(refusal);
        return switch (refusal.reason()) {
            case NOT_FOUND, LOCKED -> notFound(service);
            case FORBIDDEN, IN_USE -> denied(service, text);
            case EXHAUSTED, DAMAGED -> new AwsException(AwsError.UNAVAILABLE, text);
            case LIMIT_REACHED -> new AwsException(AwsError.OVER_LIMIT, text);
            case WRONG_RECEIPT ->
                new AwsException(AwsError.INVALID_RECEIPT, "The receipt handle is not valid for this queue.");
            case CONFLICT,
                    INVALID,
                    TOO_LARGE,
                    NOT_LEASED,
                    LEASE_EXPIRED,
                    LEASE_TOO_LONG,
                    REDRIVE_RUNNING,
                    UNSUPPORTED ->
                service == AwsService.SNS ? invalidParameter(text) : new AwsException(AwsError.INVALID_VALUE, text);
        };
    }

    /** AWS's own sentence for the refusal, where AWS has one that clients may match on. */
    public static String textOf(Refusal refusal) {
        return switch (refusal.reason()) {
            case NOT_LEASED -> "Message does not exist or is not available for visibility timeout change.";
            case LEASE_EXPIRED -> "The receipt handle has expired.";
            case LEASE_TOO_LONG -> "Total VisibilityTimeout for the message is beyond the limit [43200 seconds]";
            case REDRIVE_RUNNING ->
                "There is already a task running. Only one active task is allowed for a source queue arn at a given time.";
            default -> refusal.text();
        };
    }

    private static String shortened(String message) {
        return message.length() <= 2 * MAX_CHARACTERS_EACH_END
                ? message
                : message.substring(0, MAX_CHARACTERS_EACH_END) + "..."
                        + message.substring(message.length() - MAX_CHARACTERS_EACH_END);
    }
}
