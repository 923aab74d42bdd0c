package io.quayside.admin.http;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.core.Requester;
import io.quayside.core.access.Login;
import io.quayside.core.access.User;
import io.quayside.core.audit.Actor;
import io.quayside.core.memory.MemoryClaim;
import io.quayside.core.report.Protocol;
import io.quayside.net.HttpRequestSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been matched to a route.
 *
 * @param caller null on a route that needs no login
 * @param source where the request comes from
 * @param path the values of the route's named segments, such as {@code :vhost}
 * @param memory the request's claim on the memory budget, released when the response has been written
 */
@SuppressWarnings("ArrayRecordComponent") // The body is read once and never compared.
public record ApiRequest(
        @Nullable Login caller,
        HttpRequestSource source,
        HttpRequest request,
        Map<String, String> path,
        Map<String, List<String>> query,
        byte[] body,
        MemoryClaim memory) {
    public Login login() {
        return requireNonNull(caller);
    }

    public User user() {
        return login().user();
    }

    public Actor actor() {
        return Actor.of(user().name(), source.client(), Protocol.MANAGEMENT);
    }

    public Requester requester() {
        return new Requester(actor(), source.address());
    }

    public String path(String name) {
        return requireNonNull(path.get(name));
    }

    public Optional<String> query(String name) {
        return query.getOrDefault(name, List.of()).stream()
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    /** Obeys {@code If-Match: *} and {@code If-None-Match: *}, by which a caller says that it edits or that it creates. */
    public void requirePrecondition(boolean exists, String what) {
        if ("*".equals(request.headers().get(exists ? "If-None-Match" : "If-Match"))) {
            throw new ApiException(
                    HttpResponseStatus.PRECONDITION_FAILED,
                    "precondition_failed",
                    what + (exists ? " exists already" : " no longer exists"));
        }
    }

    public boolean flag(String name) {
        return query(name).filter("true"::equalsIgnoreCase).isPresent();
    }

    public int number(String name, int absent, int least, int most) {
        String text = query(name).orElse(Integer.toString(absent));
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw ApiException.badRequest(name + " must be a whole number from " + least + " to " + most);
        }
        return Integer.parseInt(text);
    }
}
