package io.quayside.bench.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;

/** The built server, through its launcher, on its defaults. JAVA_OPTS reaches it, for a profiler. */
public final class LaunchedQuayside extends Subject {
    private final String javaOptions;
    private Endpoints endpoints;

    public LaunchedQuayside() throws IOException {
        this("");
    }

    public LaunchedQuayside(String javaOptions) throws IOException {
        this.javaOptions = javaOptions;
        this.endpoints = serve();
    }

    /** After a kill, with its data. */
    public void start() throws IOException {
        endpoints = serve();
    }

    @Override
    public Endpoints endpoints() {
        return endpoints;
    }

    private Endpoints serve() throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        "dist/bin/quayside",
                        "serve",
                        "--data-dir=" + home.resolve("data"),
                        "--amqp-port=0",
                        "--http-port=0",
                        "--admin-port=0")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.environment().put("QUAYSIDE_JAR", "gateway/target/quayside.jar");
        command.environment().merge("JAVA_OPTS", javaOptions, (given, ours) -> given + " " + ours);
        Server server = Server.start(command);
        adopt(server.process());
        return server.endpoints();
    }

    /** Of its management API. */
    public void call(String verb, String path, String json) throws IOException, InterruptedException {
        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(
                                        "http://" + Endpoints.HOST + ":" + endpoints.adminPort() + "/api/" + path))
                                .header(
                                        "Authorization",
                                        "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)))
                                .method(verb, HttpRequest.BodyPublishers.ofString(json))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() / 100 != 2) {
            throw new IOException(answer.body());
        }
    }
}
