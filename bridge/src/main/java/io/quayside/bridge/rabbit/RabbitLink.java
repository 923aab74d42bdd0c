package io.quayside.bridge.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.quayside.bridge.pump.Threads;
import io.quayside.bridge.pump.Verdict;
import io.quayside.bridge.spec.Remote;
import io.quayside.core.access.User;
import io.quayside.core.topology.Resource;
import java.io.EOFException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Makes connections to one vhost of a RabbitMQ server. Thread-safe. */
public final class RabbitLink {
    /** What the names of a bridge's connections start with. */
    public static final String CONNECTION_NAME = "Quayside bridge ";

    private static final int CONNECT_MILLIS = 10_000;
    private static final int CLOSE_MILLIS = 2000;
    private static final int HEARTBEAT_SECONDS = 10;

    private final Remote server;
    private final String bridge;
    private final int maxBodyBytes;
    private volatile String identity;

    public RabbitLink(Remote server, String bridge, int maxBodyBytes) {
        this.server = server;
        this.bridge = bridge;
        this.maxBodyBytes = maxBodyBytes;
        this.identity = server.url().getHost() + ":" + server.port();
    }

    /** Another Quayside says who it is, so that both know a message that has been round. */
    public String identity() {
        return identity + "/" + server.vhost();
    }

    public String user() {
        return server.user().orElse(User.GUEST);
    }

    /** Its consumers run on the thread that reads, so one that waits holds back the server. */
    public Connection connect() throws IOException {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(server.url().getHost());
        factory.setPort(server.port());
        factory.setVirtualHost(server.vhost());
        factory.setUsername(user());
        factory.setPassword(server.password().orElse(User.GUEST));
        factory.setAutomaticRecoveryEnabled(false);
        factory.setConnectionTimeout(CONNECT_MILLIS);
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        factory.setMaxInboundMessageBodySize(maxBodyBytes);
        factory.setThreadFactory(Threads.named("bridge-amqp"));
        factory.setExceptionHandler(new Silent());
        if (server.isSecure()) {
            factory.useSslProtocol(server.tls());
            factory.enableHostnameVerification();
        }
        try {
            Connection connection = factory.newConnection(ImmediateEventExecutor.INSTANCE, CONNECTION_NAME + bridge);
            Optional.ofNullable(connection.getServerProperties().get("quayside_id"))
                    .ifPresent(id -> identity = id.toString());
            return connection;
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw new IOException("cannot connect to " + server + ": " + describe(e));
        }
    }

    public static void close(@Nullable Connection connection) {
        if (connection != null) {
            connection.abort(CLOSE_MILLIS);
        }
    }

    /** Returns a channel. With {@code declares}, a queue that is missing is made. */
    static Channel find(Connection connection, Resource resource, boolean declares) throws IOException {
        Channel channel = connection.createChannel();
        try {
            if (resource.isQueue()) {
                channel.queueDeclarePassive(resource.name());
            } else {
                channel.exchangeDeclarePassive(resource.name());
            }
        } catch (IOException e) {
            if (!declares || !isMissing(e)) {
                throw e;
            }
            channel = connection.createChannel();
            channel.queueDeclare(resource.name(), true, false, false, null);
        }
        return channel;
    }

    public static boolean isMissing(IOException refusal) {
        return describe(refusal).startsWith("NOT_FOUND");
    }

    /** In the server's own words, if it has given any. */
    public static String describe(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof ShutdownSignalException signal
                    && signal.getReason() instanceof AMQP.Channel.Close close) {
                return close.getReplyText();
            } else if (cause instanceof ShutdownSignalException signal
                    && signal.getReason() instanceof AMQP.Connection.Close close) {
                return close.getReplyText();
            } else if (cause instanceof EOFException) {
                return "the connection was closed";
            }
        }
        return Verdict.describe(thrown);
    }

    /** Whatever ends a connection reaches its bridge as a shutdown signal. */
    private static final class Silent extends ForgivingExceptionHandler {
        @Override
        protected void log(String message, Throwable cause) {}
    }
}
