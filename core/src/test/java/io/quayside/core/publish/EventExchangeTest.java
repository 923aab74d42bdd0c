package io.quayside.core.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EventExchangeTest extends VhostTest {
    private boolean publish(String key) {
        return vhost.ask(
                new Request.PublishEvents(List.of(new AuditEvent(vhost.now, Actor.SERVER, AuditAction.of(key), ""))));
    }

    private void listen(String key) {
        vhost.declare("events");
        vhost.ask(new Request.Bind(Binding.toQueue(ExchangeDefinition.EVENTS, "events", key, Map.of())));
    }

    @Test
    void theVhostSaysWhetherAnythingIsBoundAndAnAnsweredEventOutlivesACrash() {
        assertThat(publish("early")).isFalse();
        listen("#");
        assertThat(publish("kept")).isTrue();

        vhost.crash();

        assertThat(vhost.runtime.hasEventBindings()).isTrue();
        assertThat(vhost.drain("events"))
                .extracting(delivery -> delivery.message().route().key())
                .containsExactly("kept");
        vhost.ask(new Request.DeleteQueue("events", false, false));
        assertThat(vhost.runtime.hasEventBindings()).isFalse();
    }

    @Test
    void eventsAreRefusedDuringAnAlarm() {
        listen("#");
        vhost.freeBytes = 0;
        vhost.pass(1000);

        assertRefused(Refusal.Reason.EXHAUSTED, "disk", () -> publish("key"));
    }

    @Test
    void aPolicyCannotDivertEvents() {
        listen("wanted");
        vhost.fanOut("spy", "spied");
        vhost.ask(new Request.SetPolicy(TestVhost.policy("p", "^amq", "alternate-exchange", "spy")));

        publish("user.created");

        assertThat(vhost.drain("spied")).isEmpty();
    }
}
