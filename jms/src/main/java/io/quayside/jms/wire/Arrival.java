package io.quayside.jms.wire;

import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.engine.Delivery;

/** A message that has come on an inlet. Every method needs the uplink's lock. */
public final class Arrival {
    private static final byte[] FORGOTTEN = {};

    private final Inlet inlet;
    private final Delivery delivery;
    private byte[] bytes;

    Arrival(Inlet inlet, Delivery delivery, byte[] bytes) {
        this.inlet = inlet;
        this.delivery = delivery;
        this.bytes = bytes;
    }

    public Inlet inlet() {
        return inlet;
    }

    public byte[] bytes() {
        return bytes;
    }

    /** So that a long transaction does not keep every body in memory. */
    public void forgetBytes() {
        bytes = FORGOTTEN;
    }

    /** Whether its link has gone, so that the server has taken it back. */
    public boolean isStale() {
        return !delivery.getLink().equals(inlet.attached());
    }

    /** An outcome that the server confirms, or else leaves open again. */
    public void propose(DeliveryState outcome) {
        if (!isStale()) {
            delivery.disposition(outcome);
        }
    }

    public void settle(DeliveryState outcome) {
        if (!isStale()) {
            delivery.disposition(outcome);
            delivery.settle();
        }
    }
}
