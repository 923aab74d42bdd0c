package io.quayside.bridge.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.quayside.bridge.http.ReloadingHttpClient;
import io.quayside.bridge.management.ManagementException.Reason;
import io.quayside.bridge.spec.RemoteServer;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.mapping.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls the management API of RabbitMQ or Quayside over HTTP. */
public final class ManagementClient implements ManagementApi {
    /** A command may ask for slow work, such as a large import. */
    private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(10);

    /** A step that waits for an answer cannot be stopped, and keeps other steps from running. */
    private static final Duration SERVER_TIMEOUT = Duration.ofMinutes(1);

    private static final Duration BRIDGE_TIMEOUT = Duration.ofSeconds(30);

    /** The server has failed, or has not answered a proxy. */
    private static final Set<Integer> RETRIED_STATUSES = Set.of(500, 502, 504);

    private static final long FIRST_RETRY_MILLIS = 100;
    private static final long LAST_RETRY_MILLIS = 3200;

    private final HttpClientSupplier http;
    private final Duration timeout;
    private final ReadMeter meter;
    private volatile ManagementLogin login;

    private interface HttpClientSupplier {
        HttpClient get() throws IOException;
    }

    private ManagementClient(ManagementLogin login, HttpClientSupplier http, Duration timeout, ReadMeter meter) {
        this.login = login;
        this.http = http;
        this.timeout = timeout;
        this.meter = meter;
    }

    /** @param caFile the certificates to trust, which are read once, or null for the JVM's own list */
    public static ManagementClient forCommand(ManagementLogin login, @Nullable Path caFile) throws IOException {
        return trusting(caFile, login, COMMAND_TIMEOUT, ReadMeter.UNLIMITED);
    }

    /** For a migration's step that the server runs. */
    public static ManagementClient forServer(ManagementLogin login, @Nullable Path caFile, ReadMeter meter)
            throws IOException {
        return trusting(caFile, login, SERVER_TIMEOUT, meter);
    }

    private static ManagementClient trusting(
            @Nullable Path caFile, ManagementLogin login, Duration timeout, ReadMeter meter) throws IOException {
        HttpClient http = new ReloadingHttpClient(caFile == null ? "" : caFile.toString()).current();
        return new ManagementClient(login, () -> http, timeout, meter);
    }

    /** A bridge runs for long, so its client follows changes to the server's {@code ca-file}. */
    public static ManagementClient forBridge(RemoteServer server) {
        ManagementLogin login = new ManagementLogin(
                server.toString().replaceFirst("/$", ""),
                server.user().orElse(""),
                server.password().orElse(""),
                Optional.empty());
        return new ManagementClient(
                login, new ReloadingHttpClient(server.caFile())::current, BRIDGE_TIMEOUT, ReadMeter.UNLIMITED);
    }

    /** Joins names into a path, encoding each. */
    public static String path(String... segments) {
        return Stream.of(segments).map(PercentEncoding::encode).collect(Collectors.joining("/"));
    }

    @Override
    public String url() {
        return login.url();
    }

    /** Repeats a call that fails inside the server. RabbitMQ's lists can fail when two clients ask at once. */
    @Override
    public JsonNode get(String path) {
        for (long pause = FIRST_RETRY_MILLIS; ; pause *= 2) {
            try {
                return read(send("GET", path, new byte[0]));
            } catch (ManagementException failure) {
                if (pause > LAST_RETRY_MILLIS
                        || !RETRIED_STATUSES.contains(failure.httpStatus().orElse(0))) {
                    throw failure;
                }
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                throw interrupted();
            }
        }
    }

    @Override
    public void delete(String path) {
        read(send("DELETE", path, new byte[0]));
    }

    @Override
    public JsonNode post(String path, Object body) {
        return read(send("POST", path, toJson(body)));
    }

    @Override
    public boolean put(String path, Object body) {
        HttpResponse<InputStream> response = send("PUT", path, toJson(body));
        read(response);
        return response.statusCode() == 201;
    }

    /** Returns only a successful response. The caller must close its body, as {@link #read} does. */
    public HttpResponse<InputStream> send(String method, String path, byte[] body) {
        ManagementLogin used = login;
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(used.url() + "/api/" + path))
                .header("Content-Type", "application/json")
                .header("X-Requested-With", "quayside")
                .timeout(timeout)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        used.basicAuthorization().ifPresent(value -> request.header("Authorization", value));
        try {
            HttpResponse<InputStream> response =
                    http.get().send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            if (response.statusCode() == 401 && used.fallback().isPresent()) {
                response.body().close();
                login = used.fallback().get();
                return send(method, path, body);
            } else if (isError(response)) {
                throw refusal(response);
            }
            return response;
        } catch (IOException e) {
            throw unreachable(e);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    public JsonNode read(HttpResponse<InputStream> response) {
        try (InputStream body = new MeteredAnswer(response.body(), meter, timeout)) {
            return requireNonNullElse(Json.MAPPER.readTree(body), MissingNode.getInstance());
        } catch (JsonProcessingException e) {
            throw new ManagementException(
                    Reason.UNREACHABLE,
                    login.url() + " answers, but is no management port",
                    isError(response) ? response.statusCode() : 0,
                    e);
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private static byte[] toJson(Object body) {
        return Json.MAPPER.valueToTree(body).toString().getBytes(UTF_8);
    }

    private static boolean isError(HttpResponse<?> response) {
        return response.statusCode() >= 300;
    }

    private ManagementException refusal(HttpResponse<InputStream> response) {
        int status = response.statusCode();
        Reason reason = Reason.ofHttpStatus(status);
        String unexplained =
                "%s %s was answered with HTTP %d".formatted(response.request().method(), response.uri(), status);
        String text = read(response).path("reason").asText(status == 401 ? "Log in" : unexplained);
        // For a wrong login, RabbitMQ gives no reason or just the name of a constant.
        if (reason == Reason.NOT_ALLOWED && text.matches("Log in.*|Login failed|Not_Authorized")) {
            text = "the login of user '" + login.user() + "' was refused at " + login.url();
        }
        return new ManagementException(reason, text, status, null);
    }

    private ManagementException unreachable(IOException cause) {
        return new ManagementException(
                Reason.UNREACHABLE,
                cause instanceof ConnectException
                        ? "no server answers at " + login.url()
                        : "the call to " + login.url() + " failed: " + cause.getMessage(),
                0,
                cause);
    }

    private static ManagementException interrupted() {
        Thread.currentThread().interrupt();
        return new ManagementException(Reason.REFUSED, "interrupted");
    }
}
