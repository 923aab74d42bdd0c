package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.LinkEndpoint;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.qpid.proton.amqp.messaging.Terminus;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** The server's end of a link, from attach to detach. */
abstract sealed class ServerLink permits InboundLink, OutboundLink {
    final LinkEndpoint link;
    final ConnectionLinks links;
    final Session core;

    /** The callbacks to run once the link has ended. Non-empty from the moment that it starts to end. */
    private final List<Runnable> afterEnd = new ArrayList<>();

    /** The link's memory cost, in plain links. */
    int weight;

    private boolean ended;

    /** Sent with the answer to the client's own detach. */
    @Nullable
    ErrorCondition detachError;

    ServerLink(LinkEndpoint link, ConnectionLinks links) {
        this.link = link;
        this.links = links;
        this.core = links.connection.openSession(Session.AfterRefusal.CONTINUE, this::timedOut);
    }

    /** Answers the client's attach, immediately or after the core has replied. */
    abstract void attach();

    /** Called when the client ends the link in an orderly way. {@code closed} is false if it only detached. */
    void endedByClient(boolean closed) {}

    /** Called for each delivery that the client has held for longer than the consumer timeout. */
    void timedOut(long timeoutMillis) {
        fail(Amqp10Exception.consumerTimeout(timeoutMillis));
    }

    /** Releases the link's resources, just before its session in the core closes. */
    abstract void beforeClose(Runnable then);

    final String name() {
        return link.name();
    }

    final boolean isEnding() {
        return !afterEnd.isEmpty();
    }

    final boolean isJms() {
        return links.client.isJms();
    }

    final boolean isOpen() {
        return link.isAttached() && !isEnding();
    }

    /** Sends a request to the core. A refusal ends the link. {@code then} is skipped if the link is ending. */
    final <R> void ask(Request<R> request, Consumer<R> then) {
        core.ask(
                request,
                Reply.of(
                        answer -> unlessEnding(() -> then.accept(answer)),
                        refusal -> fail(Amqp10Exception.of(refusal))));
    }

    private void unlessEnding(Runnable action) {
        if (!isEnding()) {
            action.run();
        }
    }

    /** Sends a request whose result is not needed. A refusal ends the link. */
    final <R> void askOrFail(Request<R> request) {
        core.ask(request, Reply.onRefusal(refusal -> fail(Amqp10Exception.of(refusal))));
    }

    /**
     * Creates the queue or exchange of a JMS or dynamic address, and fills in the address of a dynamic terminus.
     * Returns true if the address is of a kind that is created on use.
     */
    final boolean createIfNeeded(Terminus terminus, LinkAddress address) {
        if (terminus.getDynamic()) {
            terminus.setAddress(address.name());
            askOrFail(new Request.CreateTemporary(address.resource()));
        } else if (address.isJms()) {
            askOrFail(new Request.EnsureExists(address.resource()));
        }
        return address.isJms();
    }

    /** Ends the link with an error. */
    final void fail(Amqp10Exception error) {
        if (!isEnding()) {
            end(() -> link.detach(true, error.toCondition()));
        }
    }

    /** Runs {@code then} once the link's leases have been returned and its settlements are durable. */
    final void end(Runnable then) {
        if (ended) {
            then.run();
            return;
        }
        afterEnd.add(then);
        if (afterEnd.size() == 1) {
            beforeClose(() -> core.tell(new Request.CloseSession(), () -> {
                ended = true;
                afterEnd.forEach(Runnable::run);
            }));
        }
    }
}
