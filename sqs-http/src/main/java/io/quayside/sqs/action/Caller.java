package io.quayside.sqs.action;

import static java.util.Objects.requireNonNull;

import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.User;
import io.quayside.core.vhost.Session;
import io.quayside.core.vhost.Vhost;
import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.SqsFault;
import java.util.function.Function;

/**
 * Who a request is from, and their way to the core.
 *
 * @param host the host and port that they reached the server by
 */
public record Caller(
        Gatekeeper.Signer signer, Broker broker, QueueNames names, String host, Function<Vhost, Session> sessions) {
    User user() {
        return signer.user();
    }

    /** The account of a request that names none. */
    Catalog.Account home() {
        return requireNonNull(broker.catalog().accounts().get(signer.key().vhost()));
    }

    Vhost vhost(Catalog.Account account) {
        return broker.vhost(account.vhost()).orElseThrow(SqsFault::noSuchQueue);
    }

    String url(QueueNames.Located queue) {
        return names.url(host, queue);
    }
}
