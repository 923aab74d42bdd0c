package io.quayside.sqs.action;

import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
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
public record Caller(User user, Broker broker, QueueNames names, String host, Function<Vhost, Session> sessions) {
    Vhost vhost(Catalog.Account account) {
        return broker.vhost(account.vhost()).orElseThrow(SqsFault::noSuchQueue);
    }

    String url(QueueNames.Located queue) {
        return names.url(host, queue);
    }
}
