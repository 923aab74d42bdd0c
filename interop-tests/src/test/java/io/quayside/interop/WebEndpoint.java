package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** An HTTP server on loopback that keeps what is POSTed to it, and answers as a test says. */
final class WebEndpoint implements AutoCloseable {
    record Posted(Headers headers, String body) {
        JsonNode json() throws IOException {
            return Management.parse(body);
        }
    }

    /** @param body JSON with single quotes */
    record Response(int status, String body, Map<String, String> headers) {
        static final Response OK = new Response(200, "");

        Response(int status, String body) {
            this(status, body, Map.of());
        }
    }

    interface Behaviour {
        Response to(Posted posted) throws Exception;
    }

    final BlockingQueue<Posted> posts = new LinkedBlockingQueue<>();
    volatile Behaviour behaviour = posted -> Response.OK;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    WebEndpoint() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                Posted posted = new Posted(
                        exchange.getRequestHeaders(),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                Response response = behaviour.to(posted);
                posts.add(posted);
                byte[] body = response.body().replace('\'', '"').getBytes(UTF_8);
                response.headers().forEach(exchange.getResponseHeaders()::add);
                exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            } catch (Exception e) {
                throw new IOException(e);
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        return "http://" + Endpoints.HOST + ":" + server.getAddress().getPort();
    }

    Posted next() throws InterruptedException {
        return requireNonNull(posts.poll(30, TimeUnit.SECONDS), "nothing was POSTed");
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
