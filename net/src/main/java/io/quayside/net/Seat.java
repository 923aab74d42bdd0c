package io.quayside.net;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.util.Optional;

/** One connection's place in the {@link Crowd}. For its event loop. */
public final class Seat {
    private static final AttributeKey<Seat> KEY = AttributeKey.valueOf(Seat.class, "seat");

    private final Channel channel;
    private final Crowd crowd;
    private final BufferMeter meter;

    private boolean admitted;

    /** A door's last chance to say why. The socket closes as soon as this event has passed. */
    public record Dismissal(String reason) {}

    Seat(Channel channel, Crowd crowd, BufferMeter meter) {
        this.channel = channel;
        this.crowd = crowd;
        this.meter = meter;
        channel.attr(KEY).set(this);
    }

    public static Seat of(Channel channel) {
        return find(channel).orElseThrow();
    }

    static Optional<Seat> find(Channel channel) {
        return Optional.ofNullable(channel.attr(KEY).get());
    }

    /** For what it takes before its client has logged in. */
    public void weigh(Weight weight) {
        crowd.weigh(this, weight);
    }

    /** To be called once its client has logged in. Returns why there is no room for it, if there is none. */
    public Optional<String> admit() {
        Optional<String> objection = admitted ? Optional.empty() : crowd.admit(this);
        admitted = objection.isEmpty();
        return objection;
    }

    /** Returns why there is no room for them, if there is none. */
    public Optional<String> take(Weight part, int count) {
        return crowd.take(this, part, count);
    }

    public void giveBack(Weight part, int count) {
        crowd.giveBack(this, part.bytes * count);
    }

    /** Says that the door has finished with some input, and how much it still keeps. Until then, all that is read counts. */
    public void keeps(long bytes) {
        meter.keeps(bytes);
    }

    /** For any thread. */
    void dismissSoon(String reason) {
        channel.eventLoop().execute(() -> meter.dismiss(reason));
    }
}
