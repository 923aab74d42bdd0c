package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.Countdown;
import io.quayside.amqp.transport.PublishPacer;
import io.quayside.amqp.transport.TokenRenewal;
import io.quayside.amqp.v10.endpoint.LinkEndpoint;
import io.quayside.amqp.v10.endpoint.ReceivingEndpoint;
import io.quayside.amqp.v10.endpoint.SendingEndpoint;
import io.quayside.amqp.v10.endpoint.SessionEndpoint;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.ResourceDirectory;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.topology.Resource;
import io.quayside.net.MemoryCost;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.transaction.Coordinator;
import org.apache.qpid.proton.amqp.transaction.TransactionalState;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/** The links of one open connection, and the state that they share. */
final class ConnectionLinks {
    /** Credit that was granted before an alarm cannot be revoked, so a connection may use only this much of it. */
    private static final long MAX_BYTES_DURING_ALARM = 4 << 20;

    /** The same limit for all connections together, so that they cannot fill the disk space reserved for consumers. */
    private static final long MAX_SHARED_BYTES_DURING_ALARM = 16 << 20;

    private static final int CHARACTERS_PER_WEIGHT = 128;

    /** An attach or an open frame stays in memory, decoded. It costs one more link for every this many bytes. */
    static final int FRAME_BYTES_PER_WEIGHT = 1024;

    final Broker broker;
    final Login user;
    final ClientProfile client;
    private final TokenRenewal renewal;
    final LocalVhost vhost;
    final VhostConnection connection;
    final AmqpSocket socket;

    final Map<Binary, Amqp10Transaction> transactions = new HashMap<>();
    private final Runnable flush;
    private final PublishPacer pacer;
    private final Map<LinkEndpoint, ServerLink> serverLinks = new LinkedHashMap<>(2);
    private final Set<OutboundLink> windowWatchers = new HashSet<>(2);

    private boolean rabbitMqClient;
    private boolean alarmed;
    private long bytesDuringAlarm;

    /** True if a sender has ignored its credit during the current pause, so that only not reading can slow it. */
    private boolean ignoresCredit;

    ConnectionLinks(
            Broker broker,
            Login user,
            ClientProfile client,
            TokenRenewal renewal,
            LocalVhost vhost,
            VhostConnection connection,
            AmqpSocket socket,
            Runnable flush) {
        this.flush = flush;
        this.broker = broker;
        this.user = user;
        this.client = client;
        this.renewal = renewal;
        this.vhost = vhost;
        this.connection = connection;
        this.socket = socket;
        this.pacer = new PublishPacer(socket, this::resumePublishing);
    }

    /** @throws Amqp10Exception if the connection must be closed */
    void attach(LinkEndpoint link, int frameBytes) {
        int weight = weightOf(link) + frameBytes / FRAME_BYTES_PER_WEIGHT;
        socket.permit().acquire(MemoryCost.LINK, weight).ifPresent(why -> {
            throw new Amqp10Exception(AmqpError.RESOURCE_LIMIT_EXCEEDED, why);
        });

        rabbitMqClient |= isMarkedByRabbitMqClient(link);
        ServerLink end = newServerLink(link);
        end.weight = weight;
        serverLinks.put(link, end);
        link.whenNameIsFree(() -> {
            try {
                if (!end.isEnding()) {
                    end.attach();
                }
            } catch (Amqp10Exception error) {
                end.fail(error);
            }
        });
    }

    /** The link's memory cost, in plain links. A parsed selector takes many times the size of its text. */
    private static int weightOf(LinkEndpoint link) {
        int selector = link.remote().getSource() instanceof Source source ? SourceFilters.charactersIn(source) : 0;
        return 1 + (link.name().length() + selector) / CHARACTERS_PER_WEIGHT;
    }

    /** RabbitMQ's Python client marks every link as paired, whether or not it uses the management node. */
    private static boolean isMarkedByRabbitMqClient(LinkEndpoint link) {
        return link.remoteProperties().keySet().containsAll(ManagementRequestLink.PAIRED.keySet())
                || (link.remote().getSource() instanceof Source source
                        && ManagementRequestLink.ADDRESS.equals(source.getAddress()));
    }

    private ServerLink newServerLink(LinkEndpoint link) {
        if (link instanceof SendingEndpoint sender) {
            if (!(sender.remote().getSource() instanceof Source source)) {
                return new ConsumerLink(sender, this);
            } else if (ManagementRequestLink.ADDRESS.equals(source.getAddress())) {
                return new ManagementResponseLink(sender, this);
            }
            return BrowserLink.isRequestedBy(source, this)
                    ? new BrowserLink(sender, source, this)
                    : new ConsumerLink(sender, this);
        } else if (link.remote().getTarget() instanceof Coordinator) {
            return new CoordinatorLink((ReceivingEndpoint) link, this);
        } else if (link.remote().getTarget() instanceof Target target
                && TokenLink.ADDRESS.equals(target.getAddress())) {
            return new TokenLink((ReceivingEndpoint) link, this);
        }
        return link.remote().getTarget() instanceof Target target
                        && ManagementRequestLink.ADDRESS.equals(target.getAddress())
                ? new ManagementRequestLink((ReceivingEndpoint) link, this)
                : new ProducerLink((ReceivingEndpoint) link, this);
    }

    /** The link of the same name and session, on which the management node answers this link's requests. */
    Optional<ManagementResponseLink> responseLinkOf(LinkEndpoint requests) {
        return serverLinks.values().stream()
                .filter(end -> end.link.session().equals(requests.session())
                        && end.name().equals(requests.name()))
                .flatMap(end -> end instanceof ManagementResponseLink responses ? Stream.of(responses) : Stream.empty())
                .findFirst();
    }

    void noteRabbitMqClient() {
        rabbitMqClient = true;
    }

    /**
     * True for RabbitMQ's own clients, which name their product or use the management node. They notice a missing
     * permission or destination only if it ends their session or link.
     */
    boolean isRabbitMqClient() {
        return rabbitMqClient;
    }

    /** Takes a new token. The connection is closed if the token is refused. */
    void renewToken(String token, Runnable onRenewed) {
        renewal.renew(token, () -> {
            onRenewed.run();
            if (rabbitMqClient) {
                recheckSenders();
            }
            // Deferred, because a password's renewal completes while its request is being read.
            socket.executor().execute(flush);
        });
    }

    /** Ends the session of each link whose user may no longer send to the link's address. */
    private void recheckSenders() {
        List.copyOf(serverLinks.values()).forEach(end -> {
            if (end instanceof ProducerLink producer) {
                producer.checkPermission();
            }
        });
    }

    /** Ends a session and all its links with an error. */
    void failSession(SessionEndpoint session, Amqp10Exception error) {
        Countdown.afterAll(
                serverLinks.values().stream()
                        .filter(end -> end.link.session().equals(session))
                        .toList(),
                ServerLink::end,
                () -> session.end(error.toCondition()));
    }

    /** Whether the vhost has a queue or exchange of that very name, other than an exclusive queue. */
    boolean exists(Resource resource) {
        ResourceDirectory<?> directory = resource.isQueue() ? vhost.queues() : vhost.exchanges();
        return directory.findByOwnName(resource.name()).isPresent();
    }

    Optional<Amqp10Transaction> transactionOf(@Nullable DeliveryState remoteState) {
        return remoteState instanceof TransactionalState state
                ? Optional.ofNullable(transactions.get(state.getTxnId()))
                : Optional.empty();
    }

    void runAfter(Duration delay, Runnable task) {
        socket.runAfter(delay, () -> {
            task.run();
            flush.run();
        });
    }

    void detach(LinkEndpoint link, boolean closed) {
        ServerLink end = requireNonNull(serverLinks.get(link));
        endOnRequest(link, closed, () -> link.detach(closed, end.detachError));
    }

    /** Ends the matching links at the client's request, and then runs {@code then}. */
    void endAll(Predicate<LinkEndpoint> which, Runnable then) {
        Countdown.afterAll(
                serverLinks.keySet().stream().filter(which).toList(),
                (link, done) -> endOnRequest(link, false, done),
                then);
    }

    private void endOnRequest(LinkEndpoint link, boolean closed, Runnable then) {
        ServerLink end = requireNonNull(serverLinks.get(link));
        end.endedByClient(closed);
        end.end(() -> {
            if (serverLinks.remove(link) != null) {
                socket.permit().release(MemoryCost.LINK, end.weight);
            }
            then.run();
        });
    }

    void watchWindow(OutboundLink link) {
        windowWatchers.add(link);
    }

    /** Call this before each flush. */
    void checkWindows() {
        if (!windowWatchers.isEmpty()) {
            windowWatchers.removeIf(link -> !link.checkWindow());
        }
    }

    void countPublished(int bytes, long arrivedAt, boolean hadCredit) {
        pacer.pauseFor(socket.tenant().countPublish(arrivedAt));
        ignoresCredit |= !hadCredit && pacer.isPaused();
        if (vhost.alarm() != null) {
            boolean isAllUsed = vhost.addBytesDuringAlarm(bytes) >= MAX_SHARED_BYTES_DURING_ALARM;
            bytesDuringAlarm += isAllUsed ? MAX_BYTES_DURING_ALARM : bytes;
        }
    }

    /** A pause withholds credit, so the connection's consumers carry on. */
    void pauseIfAheadOfRate() {
        pacer.pauseFor(socket.tenant().publishWaitMillis());
    }

    boolean mayPublish() {
        return vhost.alarm() == null && !pacer.isPaused();
    }

    private void resumePublishing() {
        ignoresCredit = false;
        topUpCredit();
        flush.run();
    }

    /** Restores the senders' credit if an alarm has cleared. */
    void checkAlarm() {
        boolean wasAlarmed = alarmed || bytesDuringAlarm > 0;
        alarmed = vhost.alarm() != null;
        if (wasAlarmed && !alarmed) {
            bytesDuringAlarm = 0;
            topUpCredit();
        }
    }

    private void topUpCredit() {
        for (ServerLink end : serverLinks.values()) {
            if (end instanceof InboundLink inbound) {
                inbound.topUpCredit();
            }
        }
    }

    boolean wantsInput() {
        return !connection.isCongested() && bytesDuringAlarm < MAX_BYTES_DURING_ALARM && !ignoresCredit;
    }
}
