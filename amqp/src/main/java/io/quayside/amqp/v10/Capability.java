package io.quayside.amqp.v10;

import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.jspecify.annotations.Nullable;

/** What a peer says of itself or of a terminus, in the words of the AMQP JMS mapping. */
enum Capability {
    ANONYMOUS_RELAY("ANONYMOUS-RELAY"),
    DELAYED_DELIVERY("DELAYED_DELIVERY"),
    SHARED_SUBSCRIPTIONS("SHARED-SUBS"),
    SOLE_CONNECTION("sole-connection-for-container"),
    TOPIC("topic"),
    TEMPORARY_TOPIC("temporary-topic"),
    SHARED("shared"),
    /** A shared subscription that belongs to no client id. */
    GLOBAL("global"),
    /** Before it closes in good order, the client reports each delivery that failed. It never saw the others. */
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
