package io.quayside.core.vhost;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps each JMS message group of a standard queue with one consumer, for as long as that consumer stays. */
final class Affinity {
    /** Of the groups with nothing out, at least this many of the latest keep their consumers. */
    private static final int IDLE_GROUPS_KEPT = 4096;

    /** By a digest of the group's name, the one that was served longest ago first. */
    private final Map<UUID, Claim> claims = new LinkedHashMap<>();

    private int sweepAt = 2 * IDLE_GROUPS_KEPT;

    static final class Claim {
        final Subscription owner;
        int leases;

        Claim(Subscription owner) {
            this.owner = owner;
        }
    }

    /** Null if the group is another consumer's. */
    @Nullable
    Claim claim(String group, Subscription taker) {
        UUID key = UUID.nameUUIDFromBytes(group.getBytes(UTF_8));
        Claim claim = claims.computeIfAbsent(key, first -> new Claim(taker));
        if (claim.owner != taker) {
            return null;
        }
        claims.remove(key);
        claims.put(key, claim);
        return claim;
    }

    /** Returns whether it forgot any. */
    boolean forgetOldIdleGroups() {
        if (claims.size() < sweepAt) {
            return false;
        }
        Iterator<Claim> oldest = claims.values().iterator();
        for (int older = claims.size() - IDLE_GROUPS_KEPT; older > 0; older--) {
            if (oldest.next().leases == 0) {
                oldest.remove();
            }
        }
        sweepAt = 2 * Math.max(IDLE_GROUPS_KEPT, claims.size());
        return true;
    }

    /** Returns whether it had any. */
    boolean release(Subscription owner) {
        return claims.values().removeIf(claim -> claim.owner == owner);
    }
}
