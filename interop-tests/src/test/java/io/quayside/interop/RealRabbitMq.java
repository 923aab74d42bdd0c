package io.quayside.interop;

import io.quayside.bench.subject.LocalRabbitMq;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** A real RabbitMQ, started on first use: in Docker if that runs, else from a local installation. */
final class RealRabbitMq {
    private static final String ABSENT = "RabbitMQ needs Docker, or rabbitmq-server installed; neither is here";

    /** By default it looks for overdue consumers once a minute, and counts for its API every five seconds. */
    static final String PROMPT_TIMEOUTS = "-rabbit channel_tick_interval 200 -rabbit collect_statistics_interval 500";

    private static Optional<Endpoints> endpoints;

    private RealRabbitMq() {}

    /** Skips the calling test where RabbitMQ cannot be had, except in CI, where that is a failure. */
    static synchronized Endpoints endpoints() {
        if (endpoints == null) {
            Integer running = Integer.getInteger("rabbitmq.port");
            endpoints = running == null
                    ? start(PROMPT_TIMEOUTS)
                    : Optional.of(new Endpoints(running, 0, Integer.getInteger("rabbitmq.adminPort", 15672)));
        }
        return required(endpoints);
    }

    /** A second one, with these arguments for Erlang. It too runs until the tests end. */
    static Endpoints another(String erlangArguments) {
        return required(start(erlangArguments));
    }

    private static Endpoints required(Optional<Endpoints> started) {
        Prerequisite.require(started.isPresent(), ABSENT);
        return started.orElseThrow();
    }

    private static Optional<Endpoints> start(String erlangArguments) {
        if (DockerClientFactory.instance().isDockerAvailable()) {
            RabbitMQContainer container = new RabbitMQContainer("rabbitmq:4.1-management-alpine")
                    .withEnv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", erlangArguments)
                    .withCopyToContainer(Transferable.of(LocalRabbitMq.PLUGINS), "/etc/rabbitmq/enabled_plugins");
            container.start();
            return Optional.of(new Endpoints(container.getAmqpPort(), 0, container.getHttpPort()));
        }
        try {
            return LocalRabbitMq.script().isEmpty()
                    ? Optional.empty()
                    : Optional.of(new LocalRabbitMq(erlangArguments).endpoints());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
