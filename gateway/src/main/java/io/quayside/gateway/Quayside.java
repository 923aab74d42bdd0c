package io.quayside.gateway;

import io.quayside.admin.AdminDoor;
import io.quayside.amqp.AmqpDoor;
import io.quayside.core.Broker;
import io.quayside.mapping.Mapping;
import io.quayside.sqs.SqsDoor;
import io.quayside.sqs.call.Site;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;

/** A running server. */
public final class Quayside implements Closeable {
    private final Broker broker;
    private final Listeners listeners;
    private final CompletableFuture<Throwable> failure;
    private final Addresses addresses;
    private boolean closed;

    /** Where the server listens. */
    public record Addresses(InetSocketAddress amqp, InetSocketAddress http, InetSocketAddress admin) {}

    private Quayside(Broker broker, Listeners listeners, CompletableFuture<Throwable> failure, Addresses addresses) {
        this.broker = broker;
        this.listeners = listeners;
        this.failure = failure;
        this.addresses = addresses;
    }

    /** Returns once the stored data is recovered and every port serves. */
    public static Quayside start(Settings settings) throws IOException {
        DefinitionsFile definitions =
                settings.definitions() == null ? null : new DefinitionsFile(settings.definitions());
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        Broker broker = Broker.open(new Broker.Options(
                settings.dataDirectory(),
                settings.acceptAnyCredentials(),
                Runtime.getRuntime().maxMemory(),
                InstantSource.system(),
                Mapping.READER,
                failure::complete));
        Listeners listeners = new Listeners();
        try {
            if (definitions != null) {
                definitions.loadInto(broker);
            }
            InetAddress bind = settings.bind();
            Addresses addresses = new Addresses(
                    listeners.listen(
                            "AMQP",
                            new InetSocketAddress(bind, settings.amqpPort()),
                            new AmqpDoor(broker, Version.read())),
                    listeners.listen(
                            "SQS and SNS",
                            new InetSocketAddress(bind, settings.httpPort()),
                            new SqsDoor(
                                    broker,
                                    new Site.Options(
                                            settings.region(), settings.publicUrl(), settings.encryptedVolume()))),
                    listeners.listen(
                            "management",
                            new InetSocketAddress(bind, settings.adminPort()),
                            new AdminDoor(broker, listeners.worker())));
            return new Quayside(broker, listeners, failure, addresses);
        } catch (IOException | RuntimeException e) {
            stop(broker, listeners);
            throw e;
        }
    }

    public Addresses addresses() {
        return addresses;
    }

    /**
     * Completes if the server cannot go on, as after a failed write. It confirms nothing more, and should be closed.
     */
    public CompletableFuture<Throwable> failure() {
        return failure.copy();
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            stop(broker, listeners);
        }
    }

    /** The core stops before the connections do, so that their going is not taken for consumers leaving. */
    private static void stop(Broker broker, Listeners listeners) throws IOException {
        listeners.stopAccepting();
        try {
            broker.close();
        } finally {
            listeners.close();
        }
    }
}
