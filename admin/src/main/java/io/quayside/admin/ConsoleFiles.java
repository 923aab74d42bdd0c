package io.quayside.admin;

import static java.util.Objects.requireNonNull;

import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console, which is a page and its scripts, from the jar. */
final class ConsoleFiles {
    private static final Map<String, String> TYPES = Map.of(
            "html",
            "text/html; charset=utf-8",
            "js",
            "text/javascript; charset=utf-8",
            "css",
            "text/css; charset=utf-8",
            "svg",
            "image/svg+xml");
    private static final Pattern NAME = Pattern.compile("(?:[a-z]+/)?[a-z-]+\\.(html|js|css|svg)");

    private ConsoleFiles() {}

    static void addTo(ApiRoutes routes) {
        routes.add("GET /", ApiRole.ANYONE, call -> file("index.html"));
        routes.add("GET /console/:file", ApiRole.ANYONE, call -> file(call.path("file")));
        routes.add(
                "GET /console/:folder/:file",
                ApiRole.ANYONE,
                call -> file(call.path("folder") + "/" + call.path("file")));
    }

    private static ApiResponse file(String name) throws IOException {
        Matcher parts = NAME.matcher(name);
        try (InputStream in = parts.matches() ? ConsoleFiles.class.getResourceAsStream("console/" + name) : null) {
            if (in == null) {
                throw ApiException.notFound("the console has no such file");
            }
            byte[] content = in.readAllBytes();
            return ApiResponse.of(requireNonNull(TYPES.get(parts.group(1))), out -> out.write(content));
        }
    }
}
