package io.quayside.bridge.migration.topology;

import io.quayside.bridge.migration.remote.BindingKey;
import io.quayside.core.topology.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One comparison of both brokers' topologies, with all the changes that follow from it. */
record TopologyPass(Brokers brokers, LateRouter lateRouter) {
    /**
     * @param publish is given the new pairing before any message is routed by the new bindings
     * @return the version of Quayside's topology that has been followed
     */
    long run(Consumer<QueuePairing> publish) throws IOException {
        BindingFollower bindings = new BindingFollower(brokers);
        DeclarationFollower declarations = new DeclarationFollower(brokers);
        HelperBindings helpers = new HelperBindings(brokers);
        brokers.beginPass();
        brokers.refreshHere();
        long version = brokers.here.version();
        Set<BindingKey> honoured = lateRouter.honoured(brokers);

        new PolicyFollower(brokers).follow();
        bindings.followUnbindings();
        brokers.refreshHere();
        declarations.followQueues();
        declarations.followExchanges();
        brokers.refreshHere();
        brokers.adjustOutboxes();
        List<Binding> toBind = new ArrayList<>(bindings.followBindings(honoured::add));

        QueuePairing pairing = QueuePairing.of(brokers, helpers.adjustTap());
        publish.accept(pairing);
        Map<BindingKey, Binding> ofStandIn = helpers.ofStandIn();
        ofStandIn.values().stream()
                .filter(binding -> !brokers.here.bindings().containsKey(BindingKey.of(binding)))
                .forEach(toBind::add);
        lateRouter.bindAndCatchUp(toBind, brokers, pairing);
        helpers.unbindStandInExcept(ofStandIn.keySet());

        brokers.refreshHere();
        bindings.agreeOnShared(toBind);
        brokers.agreement.save();
        publish.accept(pairing.withUnfollowed(brokers.unfollowed.lines()));
        return version;
    }
}
