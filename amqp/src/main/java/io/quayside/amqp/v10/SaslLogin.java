package io.quayside.amqp.v10;

import io.quayside.amqp.wire.Login;
import io.quayside.amqp.wire.Wire;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.User;
import java.util.List;
import java.util.Optional;
import org.apache.qpid.proton.engine.Sasl;
import org.apache.qpid.proton.engine.SaslListener;
import org.apache.qpid.proton.engine.Transport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's side of SASL. ANONYMOUS is offered only where any credentials would do. */
final class SaslLogin implements SaslListener {
    private static final Logger LOG = LoggerFactory.getLogger(SaslLogin.class);

    private final Gatekeeper gatekeeper;
    private final Wire wire;
    private Optional<User> user;
    private boolean failed;

    SaslLogin(Transport transport, Gatekeeper gatekeeper, Wire wire) {
        this.gatekeeper = gatekeeper;
        this.wire = wire;
        this.user = gatekeeper.unchecked();
        Sasl sasl = transport.sasl();
        sasl.server();
        sasl.allowSkip(user.isPresent());
        sasl.setMechanisms(user.isPresent() ? new String[] {"PLAIN", "ANONYMOUS"} : new String[] {"PLAIN"});
        sasl.setListener(this);
    }

    Optional<User> user() {
        return user;
    }

    boolean hasFailed() {
        return failed;
    }

    @Override
    public void onSaslInit(Sasl sasl, Transport transport) {
        byte[] response = new byte[sasl.pending()];
        sasl.recv(response, 0, response.length);
        if (user.isEmpty() && List.of(sasl.getRemoteMechanisms()).equals(List.of("PLAIN"))) {
            user = Login.plain(response).flatMap(login -> login.check(gatekeeper, wire));
        }
        failed = user.isEmpty();
        if (failed) {
            LOG.info("Closing {}: its login was refused", wire);
        }
        sasl.done(failed ? Sasl.PN_SASL_AUTH : Sasl.PN_SASL_OK);
    }

    @Override
    public void onSaslResponse(Sasl sasl, Transport transport) {}

    @Override
    public void onSaslMechanisms(Sasl sasl, Transport transport) {}

    @Override
    public void onSaslChallenge(Sasl sasl, Transport transport) {}

    @Override
    public void onSaslOutcome(Sasl sasl, Transport transport) {}
}
