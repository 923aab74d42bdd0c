package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.examples.Endpoints;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;

/** A user of the management API. JSON is given with single quotes, which are easier to read in a Java string. */
record Management(Endpoints at, String user, String password) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpResponse<String> call(String method, String path, String json) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://" + Endpoints.HOST + ":" + at.adminPort() + "/api/" + path))
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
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
