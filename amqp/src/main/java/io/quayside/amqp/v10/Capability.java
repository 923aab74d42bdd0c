package io.quayside.amqp.v10;

import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.jspecify.annotations.Nullable;

/** The capabilities of the AMQP JMS mapping and of Filter Expressions, and Quayside's own. */
enum Capability {
    ANONYMOUS_RELAY("ANONYMOUS-RELAY"),
    DELAYED_DELIVERY("DELAYED_DELIVERY"),
    LINK_PAIRS("LINK_PAIR_V1_0"),
    SHARED_SUBSCRIPTIONS("SHARED-SUBS"),
    SOLE_CONNECTION("sole-connection-for-container"),
    PROPERTY_FILTERS("AMQP_FILTEX_PROP_V1_0"),
    SQL_FILTERS("AMQP_FILTEX_SQL_V1_0"),
    TOPIC("topic"),
    TEMPORARY_TOPIC("temporary-topic"),
    SHARED("shared"),

    /** Asks for RabbitMQ's direct reply-to. */
    VOLATILE_QUEUE("rabbitmq:volatile-queue"),
    /** A shared subscription that belongs to no client id. */
    GLOBAL("global"),
    /**
     * The client reports every failed delivery before an orderly close, so its application never saw the unreported
     * ones.
     */
    REPORTS_FAILURES("quayside:reports-failures");

    private final String label;

    Capability(String label) {
        this.label = label;
    }

    static Symbol[] symbols(Stream<Capability> capabilities) {
        return capabilities.map(capability -> Symbol.valueOf(capability.label)).toArray(Symbol[]::new);
    }

    boolean isIn(Symbol @Nullable [] stated) {
        return stated != null && Arrays.asList(stated).contains(Symbol.valueOf(label));
    }
}
