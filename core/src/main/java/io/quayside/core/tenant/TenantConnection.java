package io.quayside.core.tenant;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import java.util.Optional;

/** One client connection's entry in the {@link TenantLedger}. Only one thread may use it. */
public final class TenantConnection implements AutoCloseable {
    private final TenantLedger ledger;
    private final TenantLedger.UserCounts user;
    private final String vhost;
    private int channels;
    private boolean closed;

    TenantConnection(TenantLedger ledger, TenantLedger.UserCounts user, String vhost) {
        this.ledger = ledger;
        this.user = user;
        this.vhost = vhost;
    }

    /** Counts a channel or a session. Returns an error message instead if the user has too many. */
    public Optional<String> openChannel() {
        Optional<String> objection = closed ? Optional.empty() : ledger.openChannel(user);
        channels += objection.isEmpty() ? 1 : 0;
        return objection;
    }

    public void closeChannel() {
        channels--;
        if (!closed) {
            ledger.closeChannels(user, 1);
        }
    }

    /** In messages a second, or {@link TenantLimits#UNLIMITED}. */
    public long maxPublishRate() {
        return ledger.max(TenantLimit.USER_PUBLISH_RATE, user.name);
    }

    /** Counts one message, and returns how many milliseconds that message should wait. */
    public long reservePublish(long arrivedAt) {
        return countIfDelayed(user.publishes.reserve(arrivedAt));
    }

    /** Counts a message that has already arrived, and returns how many milliseconds the next should wait. */
    public long countPublish(long arrivedAt) {
        user.publishes.reserve(arrivedAt);
        return publishWaitMillis();
    }

    private long countIfDelayed(long millis) {
        if (millis > 0) {
            ledger.countReached(TenantLimit.USER_PUBLISH_RATE, user.name);
        }
        return millis;
    }

    /** How many milliseconds the user's next message should wait. */
    public long publishWaitMillis() {
        return maxPublishRate() == TenantLimits.UNLIMITED ? 0 : countIfDelayed(user.publishes.waitMillis());
    }

    /** Also releases the channels that are still open. Does nothing the second time. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            ledger.closeChannels(user, channels);
            ledger.disconnect(user, vhost);
        }
    }
}
