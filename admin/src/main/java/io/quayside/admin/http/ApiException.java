package io.quayside.admin.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.core.api.Refusal;
import io.quayside.core.selector.SelectorException;
import io.quayside.mapping.content.MalformedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An error response, with the status and wording of RabbitMQ's management API. */
public final class ApiException extends RuntimeException {
    private static final Logger LOG = LoggerFactory.getLogger(ApiException.class);
    private static final long serialVersionUID = 1;

    private final int status;
    private final String error;

    public ApiException(HttpResponseStatus status, String error, String reason) {
        super(reason, null, false, false);
        this.status = status.code();
        this.error = error;
    }

    public static ApiException notFound(String what) {
        return new ApiException(HttpResponseStatus.NOT_FOUND, "Object Not Found", what);
    }

    public static ApiException notAuthorised(String reason) {
        return new ApiException(HttpResponseStatus.UNAUTHORIZED, "not_authorised", reason);
    }

    public static ApiException badRequest(String reason) {
        return new ApiException(HttpResponseStatus.BAD_REQUEST, "bad_request", reason);
    }

    /** Logs a cause that no handler should have thrown. */
    static ApiException from(Exception cause) {
        if (cause instanceof ApiException fault) {
            return fault;
        } else if (cause instanceof Refusal refusal) {
            return of(refusal);
        } else if (cause instanceof MalformedException malformed) {
            return badRequest(malformed.text());
        } else if (cause instanceof SelectorException selector) {
            return badRequest(selector.text());
        } else if (cause instanceof IOException || cause instanceof UncheckedIOException) {
            return unavailable(String.valueOf(cause.getMessage()));
        }
        LOG.error("A management call failed", cause);
        return new ApiException(
                HttpResponseStatus.INTERNAL_SERVER_ERROR, "internal_error", "The server's log says why");
    }

    static ApiException of(Refusal refusal) {
        return switch (refusal.reason()) {
            case NOT_FOUND -> notFound(refusal.text());
            case FORBIDDEN -> notAuthorised(refusal.text());
            case EXHAUSTED, DAMAGED -> unavailable(refusal.text());
            default -> badRequest(refusal.text());
        };
    }

    public static ApiException shortOfMemory() {
        return unavailable("other calls hold too much memory; try again");
    }

    public static ApiException unavailable(String reason) {
        return new ApiException(HttpResponseStatus.SERVICE_UNAVAILABLE, "unavailable", reason);
    }

    ApiResponse toResponse() {
        return ApiResponse.json(
                HttpResponseStatus.valueOf(status),
                ApiResponse.object().put("error", error).put("reason", getMessage()));
    }
}
