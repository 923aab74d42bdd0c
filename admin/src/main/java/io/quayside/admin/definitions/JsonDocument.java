package io.quayside.admin.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.Broker;
import io.quayside.core.api.Refusal;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/** A JSON object that the server stores, and that every node of a cluster sees. Thread-safe. */
public record JsonDocument(Broker broker, String name) {
    /** A cluster sends its documents to every node with each change to its users or vhosts. */
    private static final int MAX_BYTES = 256 << 10;

    public ObjectNode read() {
        return parse(broker.documents().read(name));
    }

    /** On a cluster, {@code change} may be applied more than once. */
    public void change(Consumer<ObjectNode> change) throws IOException {
        broker.documents().update(name, stored -> {
            ObjectNode json = parse(stored);
            change.accept(json);
            byte[] changed = json.toString().getBytes(UTF_8);
            if (changed.length > MAX_BYTES) {
                throw new Refusal(Refusal.Reason.INVALID, name + " can take at most " + MAX_BYTES + " bytes together");
            }
            // Text that is not Unicode can become a repeated key, which would make the document unreadable for good.
            JsonFields.parse(changed);
            return changed;
        });
    }

    private static ObjectNode parse(Optional<byte[]> stored) {
        return stored.map(bytes -> JsonFields.parse(bytes).copy()).orElseGet(JsonNodeFactory.instance::objectNode);
    }
}
