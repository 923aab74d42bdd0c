package io.quayside.amqp.v10;

import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Request;
import io.quayside.core.selector.Selector;
import java.time.Duration;
import java.util.List;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.TerminusDurability;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Sender;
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

    BrowserLink(Sender sender, Source source, ConnectionLinks links) {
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
        ask(new Request.InspectQueue(queue), status -> open(source, status.definition(), wantsPresettled()));
    }

    @Override
    void creditChanged() {
        flows++;
        atEnd = false;
        links.watchWindow(this);
    }

    @Override
    boolean checkWindow() {
        if (!isOpen() || asking || sender.getCredit() <= 0) {
            return false;
        } else if (sender.getQueued() > 0 || !links.socket.isWritable()) {
            return true;
        }
        if (!atEnd) {
            askForMore();
        } else if (sender.getDrain()) {
            sender.drained();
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
        ask(new Request.Browse(queue, selector, position, sender.getCredit()), browsed -> {
            asking = false;
            atEnd = browsed.atEnd() && flow == flows;
            position = browsed.position();
            browsed.deliveries().stream()
                    .map(this::encode)
                    .takeWhile(this::fits)
                    .forEach(this::send);
            links.watchWindow(this);
        });
    }

    private void send(List<byte[]> message) {
        Delivery transfer = transfer(message);
        if (wantsPresettled()) {
            transfer.settle();
        }
    }

    /** A browser's outcomes have no effect on the queue. */
    @Override
    void updated(Delivery transfer) {
        if (transfer.remotelySettled() || transfer.getRemoteState() != null) {
            transfer.settle();
        }
    }

    @Override
    void beforeClose(Runnable then) {
        then.run();
    }
}
