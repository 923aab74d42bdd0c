package io.quayside.admin.api.server;

import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The health checks of this node's listeners and their certificate. */
public record ListenerHealthApi(Broker broker, ServerInfo server) {
    private static final Optional<String> NO_LISTENER = Optional.of("No active listener");
    private static final Map<String, String> PROTOCOLS =
            Map.of("amqp091", "amqp", "amqp10", "amqp", "amqps", "amqp/ssl", "sns", "sqs", "http/prometheus", "http");

    public void addTo(ApiRoutes routes) {
        routes.add(HealthApi.CHECKS + "port-listener/:port", ApiRole.MANAGEMENT, this::port);
        routes.add(HealthApi.CHECKS + "protocol-listener/:names", ApiRole.MANAGEMENT, this::protocols);
        routes.add(HealthApi.CHECKS + "certificate-expiration/:count/:unit", ApiRole.MANAGEMENT, this::certificate);
    }

    private ApiResponse port(ApiRequest call) {
        if (!call.path("port").matches("\\d{1,9}")) {
            throw ApiException.badRequest("the port must be a number");
        }
        int asked = Integer.parseInt(call.path("port"));
        List<Integer> open = server.ports().get().stream()
                .map(port -> port.address().getPort())
                .toList();
        return open.contains(asked)
                ? ApiResponse.json(Map.of("status", "ok", "port", asked))
                : HealthApi.respond(
                        NO_LISTENER,
                        failure -> open.forEach(failure.put("missing", asked).putArray("ports")::add));
    }

    private ApiResponse protocols(ApiRequest call) {
        List<String> open = server.ports().get().stream()
                .map(ServerInfo.ListenerPort::protocol)
                .toList();
        List<String> missing = Stream.of(
                        call.path("names").toLowerCase(Locale.ROOT).split(",", -1))
                .filter(name -> !open.contains(PROTOCOLS.getOrDefault(name.replaceAll("[-.]", ""), name)))
                .toList();
        // RabbitMQ answers with "protocol" up to 4.0, and with "protocols" since.
        return missing.isEmpty()
                ? ApiResponse.json(Map.of("status", "ok", "protocol", call.path("names"), "protocols", open))
                : HealthApi.respond(NO_LISTENER, failure -> {
                    failure.set("missing", CommonJson.texts(missing.stream()));
                    failure.set("protocols", CommonJson.texts(open.stream()));
                });
    }

    private ApiResponse certificate(ApiRequest call) {
        if (!call.path("count").matches("\\d{1,4}")
                || !List.of("days", "weeks", "months", "years").contains(call.path("unit"))) {
            throw ApiException.badRequest("the time must be a number of days, weeks, months or years");
        }
        Period within =
                Period.parse("P" + call.path("count") + call.path("unit").charAt(0));
        Instant limit =
                broker.clock().instant().atOffset(ZoneOffset.UTC).plus(within).toInstant();
        return HealthApi.respond(server.certificateExpiry()
                .get()
                .filter(end -> end.isBefore(limit))
                .map(end -> "the certificate expires at " + end));
    }
}
