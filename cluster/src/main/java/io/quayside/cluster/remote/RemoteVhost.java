package io.quayside.cluster.remote;

import io.quayside.core.access.Principal;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.Request;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.api.Vhost;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.rpc.WireCodec;
import io.quayside.core.rpc.WireException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A vhost whose writer is on another node, or on none at the moment.
 *
 * @param workers runs the tasks that wait for a leader
 */
public record RemoteVhost(String name, LeaderClient leaders, WireCodec codec, Executor workers) implements Vhost {
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

    @Override
    public @Nullable Alarm alarm() {
        return leaders.alarm(name);
    }

    /**
     * Only the server's own unlisted connections come this way. A client's connection is forwarded as raw bytes
     * instead.
     */
    @Override
    public VhostConnection connect(
            Principal principal, @Nullable ConnectionInfo info, Executor executor, VhostConnection.Listener listener) {
        RemoteProtocol.Connect connect = new RemoteProtocol.Connect(
                name, principal.isServer() ? null : principal.identity(), principal == Principal.BRIDGE);
        LeaderStream stream = new LeaderStream(leaders.anyLoop(), codec);
        RemoteConnection connection = new RemoteConnection(stream, codec, executor, listener);
        stream.open(workers, loop -> leaders.open(name, connect, loop).link(), connection::receive);
        return connection;
    }

    /** Uses the link that all calls to the leader share, which saves a TLS handshake for each call. */
    @Override
    public <R> R administer(Request<R> request) throws IOException {
        byte[] answer = leaders.call(name, new RemoteProtocol.Administer(name, request));
        try {
            return codec.decodeAnswer(request, answer);
        } catch (WireException e) {
            throw new UnavailableException("the answer of vhost '" + name + "' cannot be read: " + e.getMessage());
        }
    }

    /** The caller must close the snapshot. */
    public Snapshot snapshot() throws IOException {
        LeaderClient.Opened<Map<String, Long>> taken =
                leaders.open(name, new RemoteProtocol.TakeSnapshot(name), leaders.anyLoop());
        AtomicInteger openFiles = new AtomicInteger(taken.answer().size());
        return new Snapshot(taken.answer().entrySet().stream()
                .map(file -> new StoredFile(
                        file.getKey(),
                        file.getValue(),
                        (position, length) -> taken.link()
                                .call(new RemoteProtocol.ReadSnapshot(file.getKey(), position, length), READ_TIMEOUT),
                        () -> {
                            if (openFiles.decrementAndGet() == 0) {
                                taken.link().close();
                            }
                        }))
                .toList());
    }
}
