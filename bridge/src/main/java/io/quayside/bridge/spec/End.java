package io.quayside.bridge.spec;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.topology.Resource;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One end of a bridge. Its {@code toString} shows no secret. */
public sealed interface End {
    default List<String> secrets() {
        return List.of();
    }

    boolean isQueue();

    /**
     * A queue or an exchange.
     *
     * @param keys at a source, the binding keys; at a target, the routing key in place of each message's own
     * @param declares whether a queue is made if it is missing
     */
    record Node(Resource resource, List<String> keys, boolean declares) {
        public @Nullable String key() {
            return keys.isEmpty() ? null : keys.get(0);
        }

        public Route routeOf(Message message) {
            return resource.isQueue()
                    ? Route.toQueue(resource.name())
                    : new Route(
                            resource.name(),
                            requireNonNullElse(key(), message.route().key()));
        }
    }

    record Local(String vhost, Node node) implements End {
        @Override
        public boolean isQueue() {
            return node.resource().isQueue();
        }

        @Override
        public String toString() {
            return node.resource().describeIn(vhost);
        }
    }

    /** @param streamOffset where a bridge from a stream starts, if not at the beginning */
    record Rabbit(Remote server, Node node, OptionalLong streamOffset) implements End {
        @Override
        public boolean isQueue() {
            return node.resource().isQueue();
        }

        @Override
        public List<String> secrets() {
            return server.secrets();
        }

        @Override
        public String toString() {
            return node.resource() + " at " + server;
        }
    }

    /**
     * @param name a queue's URL or a topic's ARN
     * @param endpoint null for the region's usual one
     * @param accessKey empty for the SDK's credential chain
     */
    record Aws(
            boolean isTopic,
            String name,
            String region,
            @Nullable URI endpoint,
            String accessKey,
            String secretKey) implements End {
        @Override
        public boolean isQueue() {
            return !isTopic;
        }

        public boolean isFifo() {
            return name.endsWith(".fifo");
        }

        /** Calls at once would mix up a standard queue, whose order only AWS itself does not keep. */
        public boolean takesCallsAtOnce() {
            return isFifo()
                    || endpoint == null
                    || endpoint.getHost().matches(".*\\.(amazonaws\\.com(\\.cn)?|api\\.aws)");
        }

        @Override
        public List<String> secrets() {
            return secretKey.isEmpty() ? List.of() : List.of(secretKey);
        }

        @Override
        public String toString() {
            return (isTopic ? "SNS " : "SQS ") + name;
        }
    }

    /** @param handlerFindsRecords whether the operator vouches for a handler behind one of AWS's gateways */
    record Http(Remote endpoint, Map<String, String> headers, Duration timeout, boolean handlerFindsRecords)
            implements End {
        @Override
        public boolean isQueue() {
            return false;
        }

        @Override
        public List<String> secrets() {
            return Stream.concat(
                            endpoint.secrets().stream(),
                            headers.values().stream().flatMap(value -> Stream.of(value.split(" ", -1))))
                    .filter(word -> !word.isEmpty())
                    .toList();
        }

        /** A path can be a secret too. */
        @Override
        public String toString() {
            return endpoint.origin();
        }
    }
}
