package io.quayside.core.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Request;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The router remembers recent routes, which must never show in where a message goes. */
class RepeatedRouteTest extends VhostTest {
    private void send(String headers, String body) {
        vhost.ask(new Request.Publish(vhost.withHeaders(new Route("x", "key"), headers, body)));
    }

    private List<String> drain(String queue) {
        return TestVhost.bodies(vhost.drain(queue));
    }

    @Test
    void eachChangeOfTheTopologyCountsFromTheNextMessage() {
        Binding toB = Binding.toQueue("x", "b", "", Map.of());
        vhost.declare("a");
        vhost.declare("b");
        vhost.fanOut("x", "a");
        send("", "1");
        vhost.ask(new Request.Bind(toB));
        send("", "2");
        vhost.ask(new Request.DeleteQueue("a", false, false));
        vhost.declare("a");
        send("", "3");
        vhost.ask(new Request.Unbind(toB));
        send("", "4");

        assertThat(drain("a")).isEmpty();
        assertThat(drain("b")).containsExactly("2", "3");
    }

    @Test
    void anExchangeFurtherOnStillRoutesEachMessageByItsHeaders() {
        vhost.declare("red");
        vhost.fanOut("x");
        vhost.ask(new Request.DeclareExchange(ExchangeDefinition.durable("colours", ExchangeType.HEADERS)));
        vhost.ask(new Request.Bind(new Binding("x", Resource.exchange("colours"), "", Map.of())));
        vhost.ask(new Request.Bind(Binding.toQueue("colours", "red", "", Map.of("colour", Value.of("red")))));
        send("colour=red", "1");
        send("colour=blue", "2");
        send("colour=red", "3");

        assertThat(drain("red")).containsExactly("1", "3");
    }

    @Test
    void aQueuesSelectorStillSeesEachMessage() {
        vhost.declare("red", QueueSetting.SELECTOR, "colour = 'red'");
        vhost.fanOut("x", "red");
        send("colour=blue", "1");
        send("colour=red", "2");
        send("colour=blue", "3");

        assertThat(drain("red")).containsExactly("2");
    }
}
