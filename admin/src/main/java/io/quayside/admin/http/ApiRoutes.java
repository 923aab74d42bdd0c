package io.quayside.admin.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.core.binary.PercentEncoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Maps a method and a path to a required role and a handler. The first matching route wins. */
public final class ApiRoutes {
    private final List<Route> routes = new ArrayList<>();

    /** A handler may block on the core, so it never runs on an event loop. */
    public interface Handler {
        ApiResponse handle(ApiRequest call) throws IOException;
    }

    /** What sets a route apart from the others of its method. */
    public enum Flag {
        LARGE_BODY,
        /** Changes nothing, or only sends or receives messages, which the audit trail records at no protocol. */
        UNAUDITED,
        /** Changes nothing, but belongs in the audit trail. */
        EXPORTS_SECRETS
    }

    /** @param route the method and the path pattern */
    record Match(String route, ApiRole role, Set<Flag> flags, Handler handler, Map<String, String> path) {
        String method() {
            return route.substring(0, route.indexOf(' '));
        }
    }

    private record Route(String method, List<String> pattern, ApiRole role, Set<Flag> flags, Handler handler) {
        Optional<Match> match(List<String> segments) {
            Map<String, String> named = new HashMap<>();
            boolean fits = segments.size() == pattern.size();
            for (int i = 0; fits && i < segments.size(); i++) {
                if (pattern.get(i).startsWith(":")) {
                    named.put(pattern.get(i).substring(1), segments.get(i));
                } else {
                    fits = pattern.get(i).equals(segments.get(i));
                }
            }
            return fits
                    ? Optional.of(new Match(method + " " + String.join("/", pattern), role, flags, handler, named))
                    : Optional.empty();
        }
    }

    /** @param line the method and the path pattern, such as {@code GET /api/queues/:vhost} */
    public void add(String line, ApiRole role, Handler handler, Flag... flags) {
        String[] parts = line.split(" ", 2);
        routes.add(new Route(parts[0], split(parts[1]), role, Set.of(flags), handler));
    }

    /** @throws ApiException if no route matches */
    Match find(String method, String rawPath) {
        List<String> segments = segments(rawPath);
        String asked = method.equals("HEAD") ? "GET" : method;
        return routes.stream()
                .filter(route -> route.method().equals(asked))
                .flatMap(route -> route.match(segments).stream())
                .findFirst()
                .orElseThrow(() ->
                        routes.stream().anyMatch(route -> route.match(segments).isPresent())
                                ? new ApiException(
                                        HttpResponseStatus.METHOD_NOT_ALLOWED,
                                        "method_not_allowed",
                                        method + " is not allowed there")
                                : ApiException.notFound(method + " " + rawPath + " is not supported"));
    }

    private static List<String> segments(String path) {
        return split(path).stream()
                .map(segment -> PercentEncoding.decode(segment)
                        .orElseThrow(() -> ApiException.badRequest("the path is not properly percent-encoded")))
                .toList();
    }

    /** A slash at the end makes no segment. */
    private static List<String> split(String path) {
        return List.of(
                path.substring(0, path.length() - (path.endsWith("/") ? 1 : 0)).split("/", -1));
    }
}
