package io.quayside.core.vhost;

import io.quayside.core.request.Request;

/** Takes each request that only AMQP 1.0 and JMS make, other than about leases, to those who decide on it. */
record JmsDesk(Ledger ledger, Provisions provisions, Consuming consuming, Browsing browsing) {
    void decide(Call<?> call, Holder holder) {
        Request<?> request = call.request();
        if (request instanceof Request.Browse browse) {
            browsing.browse(call.as(browse), browse);
        } else if (request instanceof Request.Provide provide) {
            provisions.provide(provide.resource(), holder);
            call.as(provide).answer(Request.Done.DONE, ledger.topologyPosition());
        } else if (request instanceof Request.MakeTemporary make) {
            provisions.makeTemporary(make.resource(), holder);
            call.as(make).answer(Request.Done.DONE, 0);
        } else if (request instanceof Request.JoinTopic join) {
            provisions.subscribe(join, holder);
            consuming.consume(call.as(join), join.consume());
        } else {
            throw new IllegalArgumentException("no rule for " + request);
        }
    }
}
