package io.quayside.core.access;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A limit that an administrator can put on a vhost or on a user. */
public enum TenantLimit {
    VHOST_CONNECTIONS(Scope.VHOST, "max-connections"),
    VHOST_QUEUES(Scope.VHOST, "max-queues"),
    VHOST_STORED_BYTES(Scope.VHOST, "max-stored-bytes"),
    USER_CONNECTIONS(Scope.USER, "max-connections"),
    USER_CHANNELS(Scope.USER, "max-channels"),
    /** In messages a second. */
    USER_PUBLISH_RATE(Scope.USER, "max-publish-rate");

    /** The kinds of tenant. */
    public enum Scope {
        VHOST,
        USER;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public List<TenantLimit> limits() {
            return Stream.of(TenantLimit.values())
                    .filter(limit -> limit.scope == this)
                    .toList();
        }

        public Optional<TenantLimit> limitNamed(String key) {
            return limits().stream().filter(limit -> limit.key.equals(key)).findFirst();
        }

        /** The error message for a key that {@link #limitNamed} does not find. */
        public String whyNoLimitNamed(String key) {
            return "a " + label() + " has no limit '" + key + "', only "
                    + limits().stream().map(TenantLimit::key).collect(Collectors.joining(", "));
        }
    }

    private final Scope scope;
    private final String key;

    TenantLimit(Scope scope, String key) {
        this.scope = scope;
        this.key = key;
    }

    public Scope scope() {
        return scope;
    }

    /** The limit's name in the management API, in definitions and in the stored catalog. */
    public String key() {
        return key;
    }

    /** Adds the limit's name to the text of a refusal, whose first words may have to be RabbitMQ's. */
    public String namedIn(String refusal) {
        return refusal + " (" + scope.label() + " limit " + key + ")";
    }
}
