package io.quayside.identity.oauth;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** Blocking calls to an issuer, each limited in time and in size. Redirects are not followed. */
final class IssuerHttp {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_ANSWER_BYTES = 1 << 20;

    private final HttpClient client;

    /** @param json missing if the answer's body is not JSON */
    record Answer(int status, JsonNode json) {}

    IssuerHttp(SSLContext trust) {
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(trust)
                .connectTimeout(TIMEOUT)
                .build();
    }

    JsonNode get(URI url) throws IOException {
        Answer answer = send(HttpRequest.newBuilder(url));
        if (answer.status() != 200 || !answer.json().isObject()) {
            throw new IOException(
                    url + " answers " + (answer.status() == 200 ? "with no JSON object" : answer.status()));
        }
        return answer.json();
    }

    Answer send(HttpRequest.Builder builder) throws IOException {
        HttpRequest request = builder.header("Accept", "application/json").build();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Future<HttpResponse<Void>> response = client.sendAsync(
                request,
                HttpResponse.BodyHandlers.ofByteArrayConsumer(part -> part.ifPresent(bytes -> append(body, bytes))));
        try {
            return new Answer(
                    response.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS).statusCode(), parse(body));
        } catch (TimeoutException e) {
            throw new IOException(request.uri() + " has not answered in " + TIMEOUT.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            throw new IOException(request.uri() + " cannot be read: " + describe(e), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the server is shutting down", e);
        } finally {
            response.cancel(true);
        }
    }

    /** The JDK reports an unknown host and a closed port alike, as a ConnectException without a message. */
    private static String describe(ExecutionException failure) {
        if (!(failure.getCause() instanceof ConnectException unconnected) || unconnected.getMessage() != null) {
            return String.valueOf(failure.getCause());
        }
        return Stream.<Throwable>iterate(unconnected, Objects::nonNull, Throwable::getCause)
                        .anyMatch(UnresolvedAddressException.class::isInstance)
                ? "its host is unknown"
                : "its port takes no connection";
    }

    private static void append(ByteArrayOutputStream body, byte[] bytes) {
        if (body.size() + bytes.length > MAX_ANSWER_BYTES) {
            throw new IllegalStateException("the answer is over " + MAX_ANSWER_BYTES + " bytes");
        }
        body.writeBytes(bytes);
    }

    private static JsonNode parse(ByteArrayOutputStream body) {
        try {
            return Json.MAPPER.readTree(body.toByteArray());
        } catch (IOException notJson) {
            return Json.MAPPER.missingNode();
        }
    }
}
