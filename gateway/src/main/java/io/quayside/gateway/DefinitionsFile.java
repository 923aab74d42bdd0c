package io.quayside.gateway;

import io.quayside.admin.definitions.DefinitionsJson;
import io.quayside.bridge.Bridges;
import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.identity.IdentityServices;
import io.quayside.mapping.json.JsonFields;
import io.quayside.sqs.SqsListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file of {@code --definitions}. Every error names the file. */
final class DefinitionsFile {
    private static final Logger LOG = LoggerFactory.getLogger(DefinitionsFile.class);

    private final Path file;
    private final DefinitionsJson definitions;

    DefinitionsFile(Path file) throws IOException {
        this.file = file;
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new IOException("cannot read the definitions file " + file);
        }
        try {
            definitions = new DefinitionsJson(JsonFields.parse(Files.readAllBytes(file)), null, SqsListener::objection);
        } catch (Refusal mistakes) {
            throw explain(mistakes);
        }
    }

    Optional<String> accountIdOfDefaultVhost() {
        return definitions.accountIdOf(Catalog.DEFAULT_VHOST);
    }

    void loadInto(Broker broker, Bridges bridges, IdentityServices identity) throws IOException {
        try {
            definitions.requireIssuers(identity.webIdentities());
            List<String> leftOut = definitions.loadInto(broker, bridges);
            LOG.info("Loaded the definitions in {}", file);
            leftOut.forEach(what -> LOG.warn("Not carried over: {}", what));
        } catch (Refusal mistakes) {
            throw explain(mistakes);
        }
    }

    private IOException explain(Refusal mistakes) {
        return new IOException(
                "nothing in " + file + " was loaded:\n"
                        + mistakes.text().indent(2).stripTrailing(),
                mistakes);
    }
}
