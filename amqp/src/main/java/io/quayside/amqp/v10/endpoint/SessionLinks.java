package io.quayside.amqp.v10.endpoint;

import static io.quayside.amqp.v10.endpoint.ProtocolViolation.requireField;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.SessionError;
import org.jspecify.annotations.Nullable;

/** The links of one session. Each side numbers them itself, and may reuse its own handle once it has detached the link. */
final class SessionLinks {
    private final Map<UnsignedInteger, LinkEndpoint> byRemoteHandle = new LinkedHashMap<>(2);

    /** The links that the client has detached, and the server has not. */
    private final Set<LinkEndpoint> detaching = new HashSet<>();

    private final Map<Identity, LinkEndpoint> lastDetaching = new HashMap<>();

    private final BitSet localHandles = new BitSet(0);

    private record Identity(String name, Role role) {
        Identity(Attach attach) {
            this(attach.getName(), attach.getRole());
        }
    }

    LinkEndpoint attach(SessionEndpoint session, Attach attach) {
        UnsignedInteger handle = requireField(attach.getHandle(), "handle");
        requireField(attach.getName(), "name");
        if (byRemoteHandle.containsKey(handle)) {
            throw new ProtocolViolation(SessionError.HANDLE_IN_USE, "handle " + handle + " is in use");
        }
        int localHandle = localHandles.nextClearBit(0);
        localHandles.set(localHandle);
        LinkEndpoint link = attach.getRole() == Role.SENDER
                ? new ReceivingEndpoint(session, localHandle, attach)
                : new SendingEndpoint(session, localHandle, attach);
        byRemoteHandle.put(handle, link);
        link.predecessor = lastDetaching.get(new Identity(attach));
        return link;
    }

    LinkEndpoint on(@Nullable UnsignedInteger handle) {
        LinkEndpoint link = byRemoteHandle.get(requireField(handle, "handle"));
        if (link == null) {
            throw new ProtocolViolation(SessionError.UNATTACHED_HANDLE, "handle " + handle + " has no link");
        }
        return link;
    }

    LinkEndpoint detach(@Nullable UnsignedInteger handle) {
        LinkEndpoint link = on(handle);
        byRemoteHandle.remove(handle);
        detaching.add(link);
        lastDetaching.put(new Identity(link.remote()), link);
        link.isDetachReceived = true;
        return link;
    }

    /** Both sides have detached the link. */
    void free(LinkEndpoint link) {
        if (detaching.remove(link)) {
            lastDetaching.remove(new Identity(link.remote()), link);
            localHandles.clear(link.localHandle.intValue());
        }
    }

    List<LinkEndpoint> all() {
        return Stream.concat(byRemoteHandle.values().stream(), detaching.stream())
                .toList();
    }

    /** A link that uses up the window goes to the back, so that it cannot starve the others. */
    void resumeSenders() {
        for (LinkEndpoint link : byRemoteHandle.values()) {
            if (link instanceof SendingEndpoint sender) {
                sender.sendQueued();
                if (!link.session.mayTransfer()) {
                    byRemoteHandle.remove(link.remote().getHandle());
                    byRemoteHandle.put(link.remote().getHandle(), link);
                    return;
                }
            }
        }
    }
}
