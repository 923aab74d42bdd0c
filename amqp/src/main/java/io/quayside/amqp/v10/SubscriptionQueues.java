package io.quayside.amqp.v10;

import io.netty.buffer.ByteBufUtil;
import io.quayside.amqp.transport.GeneratedNames;
import io.quayside.amqp.v10.endpoint.LinkEndpoint;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicConsumerSettings;
import java.util.EnumSet;
import java.util.Set;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.TerminusDurability;
import org.apache.qpid.proton.amqp.messaging.TerminusExpiryPolicy;

/**
 * Defines the queues behind topic subscriptions. A subscription's name is its link's name, up to the first {@code |}.
 */
final class SubscriptionQueues {
    /**
     * A name that is too long keeps this many characters, followed by a digest. A character takes at most four bytes.
     */
    private static final int TRUNCATED_NAME_CHARACTERS = 57;

    private SubscriptionQueues() {}

    static QueueDefinition definition(
            LinkEndpoint link, String clientId, Source source, LinkAddress topic, SourceFilters filters) {
        boolean shared = Capability.SHARED.isIn(source.getCapabilities());
        boolean global = shared && Capability.GLOBAL.isIn(source.getCapabilities());
        boolean durable = source.getDurable() != TerminusDurability.NONE
                || source.getExpiryPolicy() == TerminusExpiryPolicy.NEVER;
        TopicConsumerSettings interest = new TopicConsumerSettings(
                topic.name(),
                topic.key(),
                filters.selector() == null ? "" : filters.selector().text(),
                filters.noLocal() ? clientId : "",
                shared);
        String name = durable || shared
                ? name(link, clientId, durable, global)
                : GeneratedNames.random(Resource.SERVER_NAMED_PREFIX);
        return new QueueDefinition(
                name, QueuePreset.ON_DEMAND, durable, !durable && !shared, !durable, interest.toQueueSettings());
    }

    /** The queue name for a link without a source, which is how a client resumes a durable subscription. */
    static String nameToResume(LinkEndpoint link, String clientId) {
        return name(link, clientId, true, wantsGlobal(link));
    }

    static Source source(LinkEndpoint link, TopicConsumerSettings interest) {
        Source source = new Source();
        source.setAddress(LinkAddress.pathOf(interest.exchange(), interest.key()));
        source.setDurable(TerminusDurability.UNSETTLED_STATE);
        source.setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        source.setFilter(SourceFilters.describing(interest));
        Set<Capability> capabilities = EnumSet.of(Capability.TOPIC);
        if (interest.shared()) {
            capabilities.add(Capability.SHARED);
        }
        if (wantsGlobal(link)) {
            capabilities.add(Capability.GLOBAL);
        }
        source.setCapabilities(Capability.symbols(capabilities.stream()));
        return source;
    }

    private static boolean wantsGlobal(LinkEndpoint link) {
        return Capability.GLOBAL.isIn(link.remote().getDesiredCapabilities());
    }

    private static String name(LinkEndpoint link, String clientId, boolean durable, boolean global) {
        String owner = global ? "" : clientId.replace("%", "%25").replace(".", "%2E") + ".";
        String name = "jms." + (global ? "global-" : "") + (durable ? "durable." : "shared.") + owner
                + link.name().split("\\|", 2)[0];
        return ByteBufUtil.utf8Bytes(name) <= Resource.MAX_NAME_BYTES
                ? name
                : GeneratedNames.fromSeed(
                        name.substring(0, name.offsetByCodePoints(0, TRUNCATED_NAME_CHARACTERS)) + "~", name);
    }
}
