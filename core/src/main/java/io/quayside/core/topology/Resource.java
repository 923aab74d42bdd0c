package io.quayside.core.topology;

/** A queue or an exchange, by name. */
public record Resource(Kind kind, String name) {
    /** The longest name or routing key that every protocol can carry. */
    public static final int MAX_NAME_BYTES = 255;

    /** Permissions know the exchange with the empty name by this name. */
    public static final Resource DEFAULT_EXCHANGE = exchange("amq.default");

    /** The prefix of the names that the server generates. */
    public static final String SERVER_NAMED_PREFIX = "amq.gen-";

    public enum Kind {
        QUEUE,
        EXCHANGE
    }

    public static Resource queue(String name) {
        return new Resource(Kind.QUEUE, name);
    }

    public static Resource exchange(String name) {
        return new Resource(Kind.EXCHANGE, name);
    }

    public boolean isQueue() {
        return kind == Kind.QUEUE;
    }

    /** True if only the server may create a resource of this name. */
    public boolean isReserved() {
        return name.startsWith("amq.");
    }

    public boolean isServerNamed() {
        return name.startsWith(SERVER_NAMED_PREFIX);
    }

    /** In RabbitMQ's words, which clients match on. */
    public String describeIn(String vhost) {
        return this + " in vhost '" + vhost + "'";
    }

    @Override
    public String toString() {
        return (isQueue() ? "queue '" : "exchange '") + name + "'";
    }
}
