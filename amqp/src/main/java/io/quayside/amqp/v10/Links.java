package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.quayside.amqp.wire.Countdown;
import io.quayside.amqp.wire.Wire;
import io.quayside.core.Broker;
import io.quayside.core.access.User;
import io.quayside.core.vhost.Client;
import io.quayside.core.vhost.Vhost;
import io.quayside.net.Weight;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transaction.Coordinator;
import org.apache.qpid.proton.amqp.transaction.TransactionalState;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Receiver;
import org.apache.qpid.proton.engine.Sender;
import org.jspecify.annotations.Nullable;

/** The links of an open connection, and what they share. */
final class Links {
    /** Credit that was granted before an alarm cannot be taken back, so only this much of it may be used. */
    private static final long MAX_BYTES_DURING_ALARM = 4 << 20;

    final Broker broker;
    final User user;
    final Vhost vhost;
    final Client client;
    final Wire wire;

    final Map<Binary, Transaction> transactions = new HashMap<>();
    private final Runnable pump;
    private final Map<Link, LinkEnd> ends = new LinkedHashMap<>();
    private final Set<Outbound> mayBeWaiting = new HashSet<>();
    private boolean alarmed;
    private long bytesDuringAlarm;

    Links(Broker broker, User user, Vhost vhost, Client client, Wire wire, Runnable pump) {
        this.pump = pump;
        this.broker = broker;
        this.user = user;
        this.vhost = vhost;
        this.client = client;
        this.wire = wire;
    }

    /** Returns false if a link of that name and direction is attached already, which the engine takes for the same. */
    boolean attach(Link link) {
        if (ends.containsKey(link)) {
            return false;
        }
        LinkEnd end = endFor(link);
        ends.put(link, end);
        try {
            end.attach();
        } catch (LinkFault error) {
            end.fail(error);
        }
        return true;
    }

    private LinkEnd endFor(Link link) {
        if (link instanceof Sender sender) {
            return sender.getRemoteSource() instanceof Source source && BrowserLink.isAskedFor(source)
                    ? new BrowserLink(sender, source, this)
                    : new ConsumerLink(sender, this);
        }
        return link.getRemoteTarget() instanceof Coordinator
                ? new CoordinatorLink((Receiver) link, this)
                : new ProducerLink((Receiver) link, this);
    }

    Optional<Transaction> transactionOf(Delivery transfer) {
        return transfer.getRemoteState() instanceof TransactionalState state
                ? Optional.ofNullable(transactions.get(state.getTxnId()))
                : Optional.empty();
    }

    void later(Duration delay, Runnable task) {
        wire.after(delay, () -> {
            task.run();
            pump.run();
        });
    }

    @Nullable
    LinkEnd end(Link link) {
        return ends.get(link);
    }

    void detach(Link link, boolean closed) {
        endAll(link::equals, closed, () -> {
            if (link.getLocalState() == EndpointState.UNINITIALIZED) {
                link.open();
            }
            if (closed) {
                link.close();
            } else {
                link.detach();
            }
            link.free();
        });
    }

    /** Ends these links at the client's request, and then runs {@code then}. */
    void endAll(Predicate<Link> which, boolean closed, Runnable then) {
        Countdown.afterAll(
                ends.keySet().stream().filter(which).toList(), (link, done) -> endOnRequest(link, closed, done), then);
    }

    private void endOnRequest(Link link, boolean closed, Runnable then) {
        LinkEnd end = requireNonNull(ends.get(link));
        end.endedByClient(closed);
        end.end(() -> {
            wire.seat().giveBack(Weight.LINK, ends.remove(link) == null ? 0 : 1);
            then.run();
        });
    }

    void watchWindow(Outbound link) {
        mayBeWaiting.add(link);
    }

    /** To be called when the engine has sent all that it can. */
    void followWindows() {
        mayBeWaiting.removeIf(link -> !link.followWindow());
    }

    void published(int bytes) {
        bytesDuringAlarm += vhost.alarm() == null ? 0 : bytes;
    }

    /** Gives senders their credit back when an alarm has cleared. */
    void followAlarm() {
        boolean wasAlarmed = alarmed || bytesDuringAlarm > 0;
        alarmed = vhost.alarm() != null;
        if (wasAlarmed && !alarmed) {
            bytesDuringAlarm = 0;
            for (LinkEnd end : ends.values()) {
                if (end instanceof Inbound inbound) {
                    inbound.topUpCredit();
                }
            }
        }
    }

    boolean wantsInput() {
        return !client.isCongested() && bytesDuringAlarm < MAX_BYTES_DURING_ALARM;
    }
}
