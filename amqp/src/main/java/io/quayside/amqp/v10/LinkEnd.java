package io.quayside.amqp.v10;

import io.quayside.core.request.Refusal;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.vhost.Client;
import io.quayside.core.vhost.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Link;

/** The server's end of a link, from attach to detach. */
abstract sealed class LinkEnd permits Inbound, Outbound {
    final Link link;
    final Session core;

    /** Not empty from when the link starts to end. */
    private final List<Runnable> afterEnd = new ArrayList<>();

    private boolean ended;

    LinkEnd(Link link, Client client) {
        this.link = link;
        this.core = client.openSession(
                Session.AfterRefusal.CARRY_ON,
                timeoutMillis -> fail(new LinkFault(
                        AmqpError.PRECONDITION_FAILED,
                        "a delivery was not settled within the consumer timeout of " + timeoutMillis + " ms")));
    }

    /** Answers the client's attach, now or when the core has. */
    abstract void attach();

    /** The client has sent some of a message, or has changed the state of one. */
    abstract void updated(org.apache.qpid.proton.engine.Delivery transfer);

    /** The client has ended the link itself, in an orderly way. */
    void closedByClient() {}

    /** Gives up what the link holds, just before its session in the core closes. */
    abstract void beforeClose(Runnable then);

    final boolean isEnding() {
        return !afterEnd.isEmpty();
    }

    /** Asks the core. A refusal ends the link, and no answer comes once it is ending. */
    final <R> void ask(Request<R> request, Consumer<R> then) {
        core.ask(
                request,
                Reply.of(answer -> unlessEnding(() -> then.accept(answer)), refusal -> fail(LinkFault.of(refusal))));
    }

    private void unlessEnding(Runnable action) {
        if (!isEnding()) {
            action.run();
        }
    }

    final void findQueue(Address.OfQueue queue, Runnable then) {
        core.ask(new Request.InspectQueue(queue.name()), Reply.of(found -> unlessEnding(then), refusal -> {
            if (refusal.reason() == Refusal.Reason.LOCKED) {
                // Anyone may send to an exclusive queue, which is how replies reach it. Consuming is refused next.
                unlessEnding(then);
            } else if (queue.madeOnUse() && refusal.reason() == Refusal.Reason.NOT_FOUND) {
                ask(
                        new Request.DeclareQueue(QueueDefinition.durable(queue.name(), Door.AMQP, Map.of())),
                        made -> then.run());
            } else {
                fail(LinkFault.of(refusal));
            }
        }));
    }

    /** A link that is refused is attached with no source and no target, and then detached with the reason. */
    final void fail(LinkFault error) {
        if (!isEnding()) {
            end(() -> {
                openIfUnanswered();
                link.setCondition(error.toCondition());
                link.close();
            });
        }
    }

    private void openIfUnanswered() {
        if (link.getLocalState() == EndpointState.UNINITIALIZED) {
            link.open();
        }
    }

    /** Runs {@code then} once the link's leases have gone back and its settlements are durable. */
    final void end(Runnable then) {
        if (ended) {
            then.run();
            return;
        }
        afterEnd.add(then);
        if (afterEnd.size() == 1) {
            beforeClose(() -> core.tell(new Request.Close(), () -> {
                ended = true;
                afterEnd.forEach(Runnable::run);
            }));
        }
    }
}
