package io.quayside.bridge.spec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.pump.Pace;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** @param json what it was read from, secrets and all */
public record BridgeSpec(Id id, Job job, boolean paused, ObjectNode json) {
    public record Id(String vhost, String name) {
        public static final Comparator<Id> ORDER =
                Comparator.comparing(Id::vhost).thenComparing(Id::name);

        @Override
        public String toString() {
            return "bridge '" + name + "' in vhost '" + vhost + "'";
        }
    }

    public sealed interface Job {
        List<String> secrets();
    }

    /** @param park the queue here for what the target can never take */
    public record Carry(End from, End to, Pace pace, String park) implements Job {
        @Override
        public List<String> secrets() {
            return Stream.concat(from.secrets().stream(), to.secrets().stream()).toList();
        }
    }

    /** Makes each queue that this vhost shares with one on RabbitMQ act as one. */
    public record Migrate(Remote management, Remote amqp, Phase phase) implements Job {
        @Override
        public List<String> secrets() {
            return Stream.concat(management.secrets().stream(), amqp.secrets().stream())
                    .toList();
        }
    }

    /** Named after the steps of the command. */
    public enum Phase {
        START,
        FINISH,
        ABORT
    }

    public BridgeSpec paused(boolean isPaused) {
        return new BridgeSpec(id, job, isPaused, json.deepCopy().put("paused", isPaused));
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
