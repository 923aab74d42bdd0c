package io.quayside.identity.oauth;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
            throw new IOException(request.uri() + " cannot be read: " + e.getCause(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the server is shutting down", e);
        } finally {
            response.cancel(true);
        }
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
