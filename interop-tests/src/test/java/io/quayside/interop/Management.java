package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;

/** A user of the management API. JSON is given with single quotes, which are easier to read in a Java string. */
record Management(Endpoints at, String user, String password) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    String url() {
        return "http://" + Endpoints.HOST + ":" + at.adminPort();
    }

    /** @param headers names and values in turn */
    HttpResponse<String> call(String method, String path, String json, String... headers) throws Exception {
        return send(
                HttpRequest.newBuilder(URI.create(url() + "/api/" + path))
                        .header(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)))
                        .header("Content-Type", "application/json")
                        // RabbitMQ may close the connection without notice after it has refused a request with a body.
                        .header("Connection", "close")
                        .method(method, HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))),
                headers);
    }

    HttpResponse<String> anonymous(String wholePath, String... headers) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(url() + wholePath)), headers);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request, String... headers) throws Exception {
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    JsonNode json(String path) throws Exception {
        return parse(must("GET", path, ""));
    }

    static JsonNode parse(String json) throws IOException {
        return new ObjectMapper().readTree(json);
    }

    /** A call that must succeed. */
    String must(String method, String path, String json) throws Exception {
        HttpResponse<String> response = call(method, path, json);
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
        return response.body();
    }

    void load(String definitions) throws Exception {
        must("POST", "definitions", definitions);
    }
}
