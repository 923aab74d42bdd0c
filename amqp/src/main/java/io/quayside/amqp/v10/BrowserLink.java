package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.OutgoingDelivery;
import io.quayside.amqp.v10.endpoint.SendingEndpoint;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Request;
import io.quayside.core.selector.Selector;
import java.time.Duration;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.TerminusDurability;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.jspecify.annotations.Nullable;

/** A link that sends a queue's messages without removing them. At the end of the queue it polls for new ones. */
final class BrowserLink extends OutboundLink {
    private static final Duration PAUSE_AT_END = Duration.ofMillis(250);

    private final Source source;
    private String queue = "";
    private @Nullable Selector selector;
    private BrowsePosition position = BrowsePosition.START;
    private boolean asking;
    private boolean pausing;

    /** True if the last browse found no more messages and began after the client's latest flow frame. */
    private boolean atEnd;

    private long flows;

    BrowserLink(SendingEndpoint sender, Source source, ConnectionLinks links) {
        super(sender, links);
        this.source = (Source) source.copy();
    }

    /** Clients also set the distribution mode "copy" on durable subscriptions, which consume and do not browse, and on links that read a stream from an offset. */
    static boolean isRequestedBy(Source source, ConnectionLinks links) {
        return Symbol.valueOf("copy").equals(source.getDistributionMode())
                && source.getDurable() == TerminusDurability.NONE
                && !SourceFilters.hasStreamFilter(source)
                && !LinkAddress.namesExchange(source, links::exists);
    }

    @Override
    void attach() {
        LinkAddress address = LinkAddress.of(source, links::exists);
        queue = address.name();
        selector = SourceFilters.of(source).selector();
        SourceFilters.removeNoLocal(source);
        createIfNeeded(source, address);
        // The result is not used. The request fails if the user may not read the queue.
        askOrFail(new Request.Browse(queue, null, BrowsePosition.START, 1));
        ask(new Request.InspectQueue(queue), status -> open(source, status.definition(), new Attach()));
    }

    @Override
    public void creditChanged() {
        flows++;
        atEnd = false;
        links.watchWindow(this);
    }

    @Override
    boolean checkWindow() {
        if (!isOpen() || asking || sender.credit() <= 0) {
            return false;
        } else if (sender.queuedCount() > 0 || !links.socket.isWritable()) {
            return true;
        }
        if (!atEnd) {
            askForMore();
        } else if (sender.isDraining()) {
            sender.finishDrain();
        } else if (!pausing) {
            pausing = true;
            links.runAfter(PAUSE_AT_END, () -> {
                pausing = false;
                creditChanged();
            });
        }
        return false;
    }

    private void askForMore() {
        asking = true;
        long flow = flows;
        ask(
                new Request.Browse(queue, selector, position, (int) Math.min(sender.credit(), Integer.MAX_VALUE)),
                browsed -> {
                    asking = false;
                    atEnd = browsed.atEnd() && flow == flows;
                    position = browsed.position();
                    browsed.deliveries().stream()
                            .map(this::encode)
                            .takeWhile(this::fits)
                            .forEach(message -> transfer(message, wantsPresettled()));
                    links.watchWindow(this);
                });
    }

    /** A browser's outcomes have no effect on the queue. */
    @Override
    public void updated(OutgoingDelivery transfer) {
        if (transfer.remoteState() != null) {
            transfer.settle(null);
        }
    }

    @Override
    void beforeClose(Runnable then) {
        then.run();
    }
}
