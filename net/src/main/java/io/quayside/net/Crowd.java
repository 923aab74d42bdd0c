package io.quayside.net;

import static java.util.Objects.requireNonNullElse;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Decides how many connections a server has, by the memory and the sockets that they take. Those that have not logged in
 * have a share of their own, so they take no room from those that have. Thread-safe.
 */
public final class Crowd {
    /**
     * A leak must spare those who are there. So a connection whose parts take more than one such share is kept from the
     * last quarter, and new connections from the last eighth.
     */
    private static final int MODEST_SHARES = 64;

    private final Buffers buffers;
    private final long maxStrangers;
    private final long maxStrangerBytes;
    private final long maxMembers;
    private final long maxMemberBytes;

    /** The oldest first. */
    private final Map<Seat, Long> strangers = new LinkedHashMap<>();

    private final Map<Seat, Member> members = new HashMap<>();
    private long strangerBytes;
    private long memberBytes;

    private static final class Member {
        final long ownBytes;
        long partBytes;

        Member(long ownBytes) {
            this.ownBytes = ownBytes;
        }
    }

    public Crowd(long heapBytes, long sockets) {
        this.buffers = new Buffers(heapBytes / 3);
        this.maxStrangers = sockets / 8;
        this.maxStrangerBytes = heapBytes / 8;
        this.maxMembers = sockets - maxStrangers;
        this.maxMemberBytes = heapBytes / 10 * 3;
    }

    /** Gives each connection its {@link Seat}, and then hands it to {@code door}. */
    public ChannelHandler seating(ChannelHandler door) {
        return new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                BufferMeter meter = new BufferMeter(channel, buffers);
                Seat seat = new Seat(channel, Crowd.this, meter);
                arrive(seat);
                channel.closeFuture().addListener(closed -> leave(seat));
                // A client that another node forwards comes over TLS.
                if (Origin.isForwarded(channel)) {
                    weigh(seat, Weight.TLS);
                }
                channel.pipeline().addLast(meter, door);
            }
        };
    }

    private synchronized void arrive(Seat seat) {
        strangers.put(seat, 0L);
        weigh(seat, Weight.CONNECTION);
    }

    synchronized void weigh(Seat seat, Weight weight) {
        if (strangers.computeIfPresent(seat, (same, bytes) -> bytes + weight.bytes) != null) {
            strangerBytes += weight.bytes;
        }
        while (strangers.size() > maxStrangers || strangerBytes > maxStrangerBytes) {
            Seat oldest = strangers.keySet().iterator().next();
            leave(oldest);
            oldest.dismissSoon("too many connections have not logged in, and this was the oldest");
        }
    }

    synchronized Optional<String> admit(Seat seat) {
        Long own = strangers.get(seat);
        if (own == null) {
            return Optional.of("the connection is closing");
        } else if (members.size() >= maxMembers) {
            return Optional.of("connection limit (" + maxMembers + ") is reached: the server may open no more files");
        } else if (memberBytes + own > maxMemberBytes / 8 * 7) {
            return Optional.of("connection limit (" + members.size() + ") is reached: " + lackOfMemory());
        }
        leave(seat);
        members.put(seat, new Member(own));
        memberBytes += own;
        return Optional.empty();
    }

    synchronized Optional<String> take(Seat seat, Weight weight, int count) {
        long bytes = weight.bytes * count;
        Member member = members.get(seat);
        if (member == null) {
            return Optional.of("the connection is closing");
        }
        long limit = member.partBytes < maxMemberBytes / MODEST_SHARES ? maxMemberBytes : maxMemberBytes / 4 * 3;
        if (memberBytes + bytes > limit) {
            return Optional.of("there is no room for another " + weight.noun() + ": " + lackOfMemory());
        }
        member.partBytes += bytes;
        memberBytes += bytes;
        return Optional.empty();
    }

    synchronized void giveBack(Seat seat, long bytes) {
        Member member = members.get(seat);
        if (member != null) {
            member.partBytes -= bytes;
            memberBytes -= bytes;
        }
    }

    private synchronized void leave(Seat seat) {
        strangerBytes -= requireNonNullElse(strangers.remove(seat), 0L);
        Member member = members.remove(seat);
        if (member != null) {
            memberBytes -= member.ownBytes + member.partBytes;
        }
    }

    private static String lackOfMemory() {
        return "connections, channels and consumers fill their share of the server's heap";
    }
}
