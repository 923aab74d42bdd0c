package io.quayside.bridge.management;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Why a call to a management API, or a migration step that is built on such calls, did not succeed. */
public final class ManagementException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;
    private final int httpStatus;

    public enum Reason {
        REFUSED,
        INVALID_ARGUMENT,
        UNREACHABLE,
        NOT_ALLOWED,
        NOT_FOUND;

        public static Reason ofHttpStatus(int status) {
            return switch (status) {
                case 401, 403 -> NOT_ALLOWED;
                case 404 -> NOT_FOUND;
                default -> REFUSED;
            };
        }
    }

    public ManagementException(Reason reason, String message) {
        this(reason, message, 0, null);
    }

    ManagementException(Reason reason, String message, int httpStatus, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
        this.httpStatus = httpStatus;
    }

    public Reason reason() {
        return reason;
    }

    /** The status of the server's answer, if the answer was an error. */
    public OptionalInt httpStatus() {
        return httpStatus == 0 ? OptionalInt.empty() : OptionalInt.of(httpStatus);
    }
}
