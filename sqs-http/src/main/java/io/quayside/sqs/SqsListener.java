package io.quayside.sqs;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.quayside.core.Broker;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import io.quayside.net.Forwarder;
import io.quayside.net.HttpFraming;
import io.quayside.sqs.action.HttpSubscriptions;
import io.quayside.sqs.action.SqsContext;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.AccessPolicy;
import io.quayside.sqs.policy.PolicyException;
import java.util.Optional;

/** Sets up each accepted connection for SQS, SNS and STS. */
public final class SqsListener extends ChannelInitializer<Channel> {

    private final SqsContext sqsContext;
    private final MemoryAccount requestMemory;
    private final Forwarder forwarder;

    public SqsListener(
            Broker broker,
            Forwarder forwarder,
            HttpSubscriptions httpSubscriptions,
            WebIdentityTokens webIdentities,
            SqsContext.Options options) {
        this.forwarder = forwarder;
        this.requestMemory = broker.memory().open(Budget.HTTP_REQUESTS);
        this.sqsContext = new SqsContext(broker, httpSubscriptions, webIdentities, options);
    }

    /** Checks metadata from a definitions file. Returns an error message if SQS or SNS could not use it. */
    public static Optional<String> objection(Resource resource, ResourceMetadata metadata) {
        try {
            if (!metadata.accessPolicy().isEmpty()) {
                AccessPolicy.parse(metadata.accessPolicy(), resource.isQueue() ? AwsService.SQS : AwsService.SNS);
            }
            new StoredDeliveryPolicies(metadata).validate();
        } catch (PolicyException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (MalformedException e) {
            return Optional.of(StoredDeliveryPolicies.ATTRIBUTE + ": " + e.text());
        }
        return metadata.attribute("MaximumMessageSize").matches("\\d{0,7}")
                ? Optional.empty()
                : Optional.of("MaximumMessageSize is not a number of bytes");
    }

    @Override
    protected void initChannel(Channel channel) {
        HttpFraming.addTo(channel)
                .addLast(new SqsConnection(
                        channel,
                        sqsContext,
                        requestMemory,
                        new SqsRequestForwarder(channel, forwarder.forClient(channel))));
    }
}
