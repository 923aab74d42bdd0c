package io.quayside.amqp.v10;

import static io.quayside.amqp.v10.ManagementFields.decode;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.amqp10.HttpOverAmqp;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.jspecify.annotations.Nullable;

/** One request to the management node. Its paths, fields and status codes are RabbitMQ's. */
record ManagementCall(HttpOverAmqp request, Session core, String vhost, String node) {
    interface Listener {
        void respond(int status, @Nullable Object content);

        /** The user lacks a permission. */
        void forbid(Refusal refusal);

        /** Responds by itself, unless the token is refused. */
        void renewToken(String token);
    }

    void run(Listener listener) {
        String[] pathAndQuery = request.target().split("\\?", 2);
        List<String> path = List.of(pathAndQuery[0].split("/", -1));
        String second = path.size() > 2 ? path.get(2) : "";
        String route = IntStream.range(0, path.size())
                .mapToObj(i -> i == 2 ? "*" : path.get(i))
                .collect(Collectors.joining("/", request.method() + " ", ""));
        try {
            switch (route) {
                case "GET /queues/*" ->
                    ask(
                            new Request.InspectQueue(decode(second)),
                            listener,
                            queue -> listener.respond(200, describe(queue)));
                case "PUT /queues/*" -> declareQueue(decode(second), listener);
                case "DELETE /queues/*" ->
                    ask(
                            new Request.DeleteQueue(decode(second), false, false),
                            listener,
                            queue -> listener.respond(
                                    200, count(queue.map(QueueStatus::ready).orElse(0L))));
                case "DELETE /queues/*/messages" ->
                    ask(
                            new Request.PurgeQueue(decode(second), false),
                            listener,
                            purged -> listener.respond(200, count(purged)));
                case "PUT /exchanges/*" -> change(new Request.DeclareExchange(exchange(decode(second))), listener);
                case "DELETE /exchanges/*" -> change(new Request.DeleteExchange(decode(second), false), listener);
                case "POST /bindings" -> change(new Request.Bind(binding()), listener);
                case "GET /bindings" ->
                    ask(
                            search(ManagementFields.ofParameters(pathAndQuery.length > 1 ? pathAndQuery[1] : "", "&")),
                            listener,
                            found -> listener.respond(
                                    200,
                                    found.stream().map(ManagementCall::describe).toList()));
                case "DELETE /bindings/*" -> unbind(ManagementFields.ofParameters(second, ";"), listener);
                case "PUT /auth/*" -> {
                    if (second.equals("tokens")) {
                        listener.renewToken(token());
                    } else {
                        listener.respond(404, null);
                    }
                }
                default ->
                    listener.respond(400, "the management node has no " + request.method() + " " + pathAndQuery[0]);
            }
        } catch (Refusal malformed) {
            listener.respond(400, malformed.text());
        }
    }

    private String token() {
        return request.body() instanceof Value.Binary binary
                ? new String(binary.value(), UTF_8)
                : request.body().show();
    }

    /** A client that makes up a queue's name relies on the status to say that the name was free. */
    private void declareQueue(String name, Listener listener) {
        ManagementFields body =
                ManagementFields.ofBody(request.body(), "durable", "exclusive", "auto_delete", "arguments");
        if (name.isEmpty()) {
            throw ManagementFields.invalid("a queue needs a name");
        }
        QueueDefinition queue = new QueueDefinition(
                name,
                QueuePreset.DECLARED,
                body.flag("durable", true),
                body.flag("exclusive", false),
                body.flag("auto_delete", false),
                body.arguments());
        AtomicBoolean isNew = new AtomicBoolean();
        core.ask(new Request.InspectQueue(name), Reply.onRefusal(missing -> isNew.set(true)));
        ask(
                new Request.DeclareQueue(queue),
                listener,
                status -> listener.respond(isNew.get() ? 201 : 200, describe(status)));
    }

    private ExchangeDefinition exchange(String name) {
        ManagementFields body =
                ManagementFields.ofBody(request.body(), "type", "durable", "auto_delete", "internal", "arguments");
        String type = body.text("type", ExchangeType.DIRECT.label());
        return new ExchangeDefinition(
                name,
                ExchangeType.named(type)
                        .orElseThrow(() -> ManagementFields.invalid("unknown exchange type '" + type + "'")),
                body.flag("durable", true),
                body.flag("auto_delete", false),
                body.flag("internal", false),
                body.arguments());
    }

    private Binding binding() {
        ManagementFields body = ManagementFields.ofBody(
                request.body(), "source", "destination_queue", "destination_exchange", "binding_key", "arguments");
        return new Binding(
                body.text("source"),
                body.destination("destination_queue", "destination_exchange"),
                body.text("binding_key", ""),
                body.arguments());
    }

    private static Request.FindBindings search(ManagementFields parameters) {
        return new Request.FindBindings(
                parameters.text("src"), parameters.destination("dstq", "dste"), parameters.text("key"));
    }

    /** A binding with arguments is named by the location that a search has returned. */
    private void unbind(ManagementFields parameters, Listener listener) {
        Request.FindBindings search = search(parameters);
        String id = parameters.text("args", "");
        if (id.isEmpty()) {
            change(
                    new Request.Unbind(new Binding(search.exchange(), search.destination(), search.key(), Map.of())),
                    listener);
            return;
        }
        ask(
                search,
                listener,
                found -> found.stream()
                        .filter(binding -> argumentsId(binding).equals(id))
                        .findFirst()
                        .ifPresentOrElse(
                                binding -> change(new Request.Unbind(binding), listener),
                                () -> listener.respond(204, null)));
    }

    private void change(Request<Request.Done> change, Listener listener) {
        ask(change, listener, done -> listener.respond(204, null));
    }

    private <R> void ask(Request<R> question, Listener listener, Consumer<R> then) {
        core.ask(question, Reply.of(then, refusal -> {
            if (refusal.isForLackOfPermission()) {
                listener.forbid(refusal);
            } else {
                listener.respond(status(refusal), refusal.text());
            }
        }));
    }

    private int status(Refusal refusal) {
        return switch (refusal.reason()) {
            case NOT_FOUND -> request.target().startsWith("/bindings") ? 400 : 404;
            case FORBIDDEN, EXHAUSTED, LIMIT_REACHED -> 403;
            case CONFLICT, INVALID -> request.method().equals("PUT") ? 409 : 400;
            default -> 400;
        };
    }

    private Map<String, Object> describe(QueueStatus status) {
        QueueDefinition queue = status.definition();
        Map<String, Object> fields = new LinkedHashMap<>(count(status.ready()));
        fields.put("consumer_count", UnsignedInteger.valueOf(status.consumers()));
        fields.put("name", queue.name());
        fields.put("vhost", vhost);
        fields.put("durable", queue.durable());
        fields.put("auto_delete", queue.autoDelete());
        fields.put("exclusive", queue.exclusive());
        fields.put("type", queue.type());
        fields.put("arguments", queue.declaredSettings());
        // Clients connect to a listed node to be near the queue, and only the leader is that.
        fields.put("leader", node);
        fields.put("replicas", new String[] {node});
        return fields;
    }

    private static Map<String, Object> count(long messages) {
        return Map.of("message_count", UnsignedLong.valueOf(messages));
    }

    private static Map<String, Object> describe(Binding binding) {
        Resource destination = binding.destination();
        String location = "/bindings/src=%s;dst%s=%s;key=%s;args=%s"
                .formatted(
                        PercentEncoding.encode(binding.exchange()),
                        destination.isQueue() ? "q" : "e",
                        PercentEncoding.encode(destination.name()),
                        PercentEncoding.encode(binding.key()),
                        argumentsId(binding));
        return Map.of(
                "source",
                binding.exchange(),
                destination.isQueue() ? "destination_queue" : "destination_exchange",
                destination.name(),
                "binding_key",
                binding.key(),
                "arguments",
                binding.arguments(),
                "location",
                location);
    }

    private static String argumentsId(Binding binding) {
        return binding.arguments().isEmpty() ? "" : binding.id().toString();
    }
}
