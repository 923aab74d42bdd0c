package io.quayside.core.api;

import static java.util.Objects.requireNonNull;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.topology.QueueSetting;
import org.jspecify.annotations.Nullable;

/** The core's refusal of a request. Each protocol has one table from {@link Reason} to its own codes and sentences. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Reason {
        NOT_FOUND,
        /** The queue is exclusive to another connection. */
        LOCKED,
        FORBIDDEN,
        /** The queue has an exclusive consumer, or a consumer asks to be exclusive on a queue that has others. */
        IN_USE,
        /** The request is well formed, but disagrees with what exists. */
        CONFLICT,
        INVALID,

        TOO_LARGE,
        /** The receipt is for another queue. */
        WRONG_RECEIPT,
        /** The receipt's lease has ended. */
        NOT_LEASED,
        /** The receipt's lease on a FIFO queue has passed its deadline, so the group may have gone to another consumer. */
        LEASE_EXPIRED,
        /** The lease would last longer than the request allows. */
        LEASE_TOO_LONG,
        /** The queue already has a redrive task that is running. */
        REDRIVE_RUNNING,
        /** The queue is out of service, because its stored data is damaged. */
        DAMAGED,
        /** The queue's type cannot do that, as a stream cannot be purged. */
        UNSUPPORTED,
        /** Memory or disk is short, or a queue is full. The same request may succeed later. */
        EXHAUSTED,
        /** A limit that an administrator has set on the vhost or the user is reached. The text names the limit. */
        LIMIT_REACHED
    }

    private final Reason reason;
    private final @Nullable QueueSetting setting;

    public Refusal(Reason reason, String text) {
        this(reason, text, null);
    }

    public Refusal(Reason reason, String text, @Nullable QueueSetting setting) {
        super(text, null, false, false);
        this.reason = reason;
        this.setting = setting;
    }

    /** In RabbitMQ's words, which clients match on. */
    public static Refusal accessRefused(Access access, String resource, Principal user) {
        return new Refusal(
                Reason.FORBIDDEN,
                access.label() + " access to " + resource + " refused for user '" + user.user() + "'");
    }

    /** False for a request that is forbidden to every user, such as one for a reserved name. */
    public boolean isForLackOfPermission() {
        return reason == Reason.FORBIDDEN && text().contains(" refused for user '");
    }

    public Reason reason() {
        return reason;
    }

    public String text() {
        return requireNonNull(getMessage());
    }

    /** The queue setting at fault, for a protocol that knows the setting by another name. */
    public @Nullable QueueSetting setting() {
        return setting;
    }
}
