package io.quayside.core.declare;

import io.quayside.core.api.Request;
import io.quayside.core.fact.Fact;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;

/** Handles the requests that change a resource's metadata, and perhaps the resource too, in one step. */
public record MetadataUpdater(
        TopologyState topology,
        FactRecorder recorder,
        ResourceLookup lookup,
        QueueManager queues,
        IdleQueueExpiry idleQueues) {
    public boolean createQueue(Request.CreateQueue request, SessionState session) {
        return update(request, () -> idleQueues.markUsed(queues.declare(request.definition(), session)));
    }

    public boolean configureQueue(Request.ConfigureQueue request, SessionState session) {
        return update(request, () -> queues.configure(lookup.queue(request.queue(), session), request.settings()));
    }

    public boolean createTopic(Request.CreateTopic request, SessionState session) {
        return update(request, () -> {
            if (!topology.has(request.resource())) {
                DeclarationRules.refuseReservedName(request.resource());
                topology.memory().admit(request.resource(), session.connection.principal);
                recorder.recordTopology(
                        new Fact.ExchangeDeclared(ExchangeDefinition.durable(request.name(), ExchangeType.UNDECIDED)),
                        true);
            }
        });
    }

    public boolean updateMetadata(Request.UpdateMetadata request) {
        return update(request, () -> {
            if (!topology.has(request.resource())) {
                throw lookup.missing(request.resource());
            }
        });
    }

    /** Returns false, and does nothing, if another request has changed the metadata since this request's sender read it. */
    private boolean update(Request.UpdatesMetadata request, Runnable otherChange) {
        if (!topology.directories()
                .metadata(request.resource())
                .equals(request.change().from())) {
            return false;
        }
        otherChange.run();
        recorder.setMetadata(request.resource(), request.change().to());
        return true;
    }
}
