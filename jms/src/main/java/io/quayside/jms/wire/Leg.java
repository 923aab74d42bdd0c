package io.quayside.jms.wire;

import jakarta.jms.JMSException;
import java.util.concurrent.locks.Condition;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Event;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;
import org.jspecify.annotations.Nullable;

/** A link that is attached again on each new socket. Every method needs the uplink's lock. */
public abstract class Leg<L extends Link> {
    final Uplink uplink;

    /** Signalled whenever anything happens to it. */
    final Condition signal;

    private @Nullable L link;
    private boolean accepted;
    private boolean comesBack = true;
    private boolean closing;
    private boolean ended;
    private @Nullable JMSException failure;

    Leg(Uplink uplink, Condition signal) {
        this.uplink = uplink;
        this.signal = signal;
    }

    abstract L create(Session session);

    void flowed() {}

    void updated(Delivery delivery) {}

    /** Its link is gone, with all that was unsettled on it. */
    void detached() {}

    /** It will never be attached again. */
    void ended(JMSException cause) {}

    /** Whether the server keeps something for it, which a closing detach would delete. */
    boolean isDurable() {
        return false;
    }

    /** Returns once the server has accepted it. */
    public final void open() throws JMSException {
        uplink.add(this);
        if (!uplink.awaitAnswer(signal, () -> accepted || ended)) {
            startClosing(isDurable());
            throw uplink.timedOut("nothing was opened");
        }
        requireUnfailed();
    }

    /** Returns once the server has stored what was settled on it, or cannot be reached. */
    public final void close() {
        startClosing(isDurable());
        uplink.awaitAnswer(signal, () -> ended);
    }

    /** For when the connection is about to close, whose answer says that this has been seen too. */
    public final void closeWithoutWaiting() {
        startClosing(isDurable());
    }

    /** Closes it together with what the server keeps for it. */
    public final void delete() throws JMSException {
        int losses = uplink.losses();
        startClosing(false);
        if (!uplink.awaitAnswer(signal, () -> ended) || uplink.losses() != losses) {
            throw new JMSException("the server has not confirmed the deletion");
        }
        requireUnfailed();
    }

    /** It is to end with the present socket. */
    public final void doNotRestore() {
        comesBack = false;
        if (link == null && !ended) {
            end(null);
        }
    }

    public final void restoreAgain() {
        comesBack = true;
    }

    public final boolean hasEnded() {
        return ended;
    }

    public final void requireUnfailed() throws JMSException {
        if (failure != null) {
            throw failure;
        }
    }

    /** Null unless the server has accepted it on the present socket, and it is not closing. */
    final @Nullable L attached() {
        return accepted && !closing ? link : null;
    }

    final void attach(Session session) {
        link = create(session);
        link.setContext(this);
        link.open();
    }

    final void handle(Event event) {
        Link current = event.getLink();
        switch (event.getType()) {
            case LINK_REMOTE_OPEN:
                // A link that is refused has no terminus, and the reason follows.
                accepted = (current instanceof Sender ? current.getRemoteTarget() : current.getRemoteSource()) != null;
                break;
            case LINK_FLOW:
                flowed();
                break;
            case DELIVERY:
                updated(event.getDelivery());
                break;
            case LINK_REMOTE_DETACH:
            case LINK_REMOTE_CLOSE:
                ErrorCondition error = current.getRemoteCondition();
                boolean asAsked = closing && (error == null || error.getCondition() == null);
                current.setContext(null);
                current.close();
                current.free();
                end(asAsked ? null : Faults.of(error, "the server closed a link"));
                break;
            default:
                return;
        }
        signal.signalAll();
    }

    final void lose() {
        link = null;
        accepted = false;
        detached();
        if (!comesBack) {
            end(null);
        }
        signal.signalAll();
    }

    final void abandon(JMSException cause) {
        end(cause);
    }

    private void startClosing(boolean keeping) {
        if (link != null && !closing) {
            if (keeping) {
                link.detach();
            } else {
                link.close();
            }
        }
        closing = true;
        doNotRestore();
    }

    private void end(@Nullable JMSException cause) {
        link = null;
        accepted = false;
        ended = true;
        failure = cause;
        uplink.remove(this);
        ended(cause == null ? new JMSException("the link is closed") : cause);
        signal.signalAll();
    }
}
