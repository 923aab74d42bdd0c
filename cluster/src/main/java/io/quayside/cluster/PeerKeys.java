package io.quayside.cluster;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.NodeLink;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.KeyId;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks that this node and the others can decrypt each other's data. Only the ids of keys are sent. */
record PeerKeys(String self, Encryption encryption, Dialer dialer) {
    private static final Logger LOG = LoggerFactory.getLogger(PeerKeys.class);

    record Ask() implements RpcRequest<Keys> {}

    record Keys(KeyId written, List<KeyId> known) {}

    void answerWith(RpcHandlers rpcHandlers) {
        rpcHandlers.register(Ask.class, ask -> new Keys(encryption.keyId(), List.copyOf(encryption.knownKeys())));
    }

    /**
     * A node that does not answer is passed over, since all the nodes may have been stopped to change their key.
     *
     * @throws IOException if this node or one of {@code nodes} lacks the other's key
     */
    void requireAgreementWith(Collection<String> nodes) throws IOException {
        for (String node : nodes) {
            if (node.equals(self)) {
                continue;
            }
            try (NodeLink link = dialer.open(node)) {
                requireAgreement(node, link.call(new Ask(), Gossip.TIMEOUT));
            } catch (UnavailableException e) {
                LOG.debug("Cannot ask node {} for the ids of its keys: {}", node, e.getMessage());
            }
        }
    }

    private void requireAgreement(String node, Keys other) throws IOException {
        if (!encryption.knownKeys().contains(other.written())) {
            throw new IOException("node " + node + " encrypts with " + other.written()
                    + ", which this node needs as --encryption-key-file or --decryption-key-file");
        } else if (!other.known().contains(encryption.keyId())) {
            throw new IOException("--encryption-key-file holds " + encryption.keyId() + ", which node " + node
                    + " lacks. First restart every node with that key as --decryption-key-file, or stop them all");
        }
    }
}
