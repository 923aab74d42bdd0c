package io.quayside.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.bridge.spec.BridgeJson;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.Broker;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.mapping.json.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bridges in the data directory.
 *
 * @param configured those that came from the configuration file, and so go when that no longer has them
 */
record BridgeStore(List<BridgeSpec> specs, Set<BridgeSpec.Id> configured) {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeStore.class);
    private static final String DOCUMENT = "bridges";

    /** Those of a directory that has been copied or moved are paused: a backup must not take the live server's messages. */
    static BridgeStore read(Broker broker) throws IOException {
        Optional<byte[]> stored = broker.documents().read(DOCUMENT);
        if (stored.isEmpty()) {
            return new BridgeStore(List.of(), Set.of());
        }
        Decoder in = new Decoder(stored.get());
        boolean hasMoved = !in.text().equals(broker.id());
        List<BridgeSpec> specs = new ArrayList<>();
        Set<BridgeSpec.Id> configured = new HashSet<>();
        for (long left = in.number(); left > 0; left--) {
            Fields json = Fields.parse(in.bytes());
            BridgeSpec spec = BridgeJson.read(new BridgeSpec.Id(json.text("vhost"), json.text("name")), json);
            specs.add(hasMoved ? spec.paused(true) : spec);
            if (in.flag()) {
                configured.add(spec.id());
            }
        }
        if (hasMoved && !specs.isEmpty()) {
            LOG.warn(
                    "The data directory has been copied or moved, so its bridges are paused. 'quayside bridges resume' starts one");
        }
        return new BridgeStore(specs, configured);
    }

    void write(Broker broker) throws IOException {
        broker.documents()
                .write(
                        DOCUMENT,
                        new Encoder()
                                .text(broker.id())
                                .list(
                                        specs,
                                        (out, spec) -> out.bytes(
                                                        spec.json().toString().getBytes(UTF_8))
                                                .flag(configured.contains(spec.id())))
                                .toArray());
    }
}
