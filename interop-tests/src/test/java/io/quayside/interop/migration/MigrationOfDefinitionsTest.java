package io.quayside.interop.migration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.quayside.interop.bridge.BridgeCase;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.RealRabbitMq;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MigrationOfDefinitionsTest extends MigrationCase {
    MigrationOfDefinitionsTest() {
        super(RealRabbitMq.endpoints());
    }

    /** A paused migration follows no change, which leaves all of them to its last step. */
    private void startAndPause() throws Exception {
        migrate("start");
        management.must("POST", "bridges/" + vhost + "/migration/pause", "");
    }

    private void policy(ManagementApiClient on, String name, int maxLength) throws Exception {
        on.must(
                "PUT",
                "policies/" + vhost + "/" + name,
                "{'pattern': '^" + name + "$', 'definition': {'max-length': " + maxLength + "}}");
    }

    @Test
    void finishBringsOverWhatHasChangedOnRabbitMqAndRestoresNothingThatWasDeletedHere() throws Exception {
        String later = vhost + "-later";
        String both = " --vhost " + later;
        policy(old, "changed", 1);
        startAndPause();
        Channel there = channel(rabbit);
        Channel here = channel(quayside);
        here.queueDelete("eu.shipping");
        there.queueDeclare("empty", true, false, false, null);
        there.exchangeDeclare("refunds", "headers", true);
        there.queueBind("billing", "refunds", "", Map.of("amount", 5, "x-match", "any"));
        there.exchangeBind("refunds", "orders", "refund.*");
        there.queueUnbind("billing", "orders", "order.*");
        policy(old, "changed", 2);
        policy(old, "added", 3);
        old.must(
                "PUT",
                "operator-policies/" + vhost + "/cap",
                "{'pattern': '^empty$', 'definition': {'max-length': 4}}");
        old.load(SHOP.replace("VHOST", later));
        old.must("PUT", "users/" + vhost, "{'password': 'secret', 'tags': 'management'}");
        old.must("PUT", "user-limits/" + vhost + "/max-channels", "{'value': 8}");
        old.must("PUT", "vhost-limits/" + vhost + "/max-queues", "{'value': 90}");
        old.must("PUT", "permissions/" + vhost + "/" + vhost, "{'configure': '', 'write': '', 'read': '.*'}");

        try {
            assertThat(migrate("finish" + both))
                    .contains(
                            "Copied queue 'empty'",
                            "Quayside still has the binding 'order.*' from exchange 'orders' to queue 'billing'",
                            "Finished");

            ManagementApiClient newcomer = new ManagementApiClient(quayside, vhost, "secret");
            assertThat(newcomer.json("queues/" + vhost).findValuesAsText("name"))
                    .containsExactly("billing", "empty");
            assertThat(management.json("queues/" + later)).hasSize(2);
            assertThat(newcomer.json("limits").findValuesAsText("value")).contains("8", "90");
            assertThat(Stream.of("policies", "operator-policies"))
                    .flatMap(list -> management.json(list + "/" + vhost).findValuesAsText("max-length"))
                    .containsExactlyInAnyOrder("2", "3", "4");
            here.basicPublish(
                    "orders",
                    "refund.full",
                    new AMQP.BasicProperties.Builder()
                            .headers(Map.of("amount", 5))
                            .build(),
                    new byte[0]);
            BridgeCase.take(here, "billing", 1);

            here.queueDelete("empty");
            here.queueUnbind("billing", "refunds", "", Map.of("amount", 5L, "x-match", "any"));
            String before = management.must("GET", "bindings/" + vhost, "");
            assertThat(migrate("finish --force" + both)).doesNotContain("Copied");
            assertThat(management.must("GET", "bindings/" + vhost, ""))
                    .isEqualTo(before)
                    .doesNotContain("amount");
        } finally {
            old.must("DELETE", "vhosts/" + later, "");
            old.must("DELETE", "users/" + vhost, "");
        }
    }

    @Test
    void eachEndRefusesAndListsWhatItCannotBringOver() throws Exception {
        Channel there = channel(rabbit);
        there.queueDeclare("old-stream", true, false, false, Map.of("x-queue-type", "stream"));
        policy(old, "disputed", 1);
        management.load("{'vhosts': [{'name': '%s'}], 'queues': [{'name': 'was-here'}]}".formatted(vhost));
        startAndPause();
        Channel here = channel(quayside);
        policy(old, "disputed", 2);
        policy(management, "disputed", 3);
        there.queueDeclare("new-stream", true, false, false, Map.of("x-queue-type", "stream"));
        there.exchangeDeclare("twofold", "topic", true);
        here.exchangeDeclare("twofold", "fanout", true);
        here.queueDeclare("only-here", true, false, false, null);
        here.queueBind("billing", "orders", "refund.*");

        for (int run = 0; run < 2; run++) {
            assertThat(refusal("finish"))
                    .contains("policy 'disputed'", "exchange 'twofold'")
                    .doesNotContain("old-stream", "new-stream");
        }
        assertThat(refusal("abort"))
                .contains("policy 'disputed'", "queue 'only-here'", "the binding 'refund.*'")
                .doesNotContain("was-here", "eu.shipping");
        assertThat(migrate("abort --force")).contains("Note: RabbitMQ lacks queue 'only-here'", "Aborted");
        assertThat(migrate("finish --force")).contains("Note: not carried over: policy 'disputed'", "Finished");
    }

    @Test
    void anInternalExchangeThatTheExportOmitsIsCopiedAndRoutes() throws Exception {
        Channel there = channel(rabbit);
        there.exchangeDeclare("inner", "fanout", true, false, true, null);
        there.exchangeBind("inner", "orders", "inner.*");
        there.queueBind("billing", "inner", "");
        there.queueDeclare("mine", false, true, false, null);
        there.queueBind("mine", "orders", "#");
        JsonNode bindingOfExclusive =
                old.json("bindings/" + vhost + "/e/orders/q/mine").get(0);
        try (EditedManagementApi current = new EditedManagementApi(old, (path, json) -> {
            if (path.equals("definitions")) {
                ((ArrayNode) json.path("exchanges"))
                        .removeIf(exchange -> exchange.path("internal").asBoolean());
                ((ArrayNode) json.path("bindings")).add(bindingOfExclusive);
            }
        })) {
            assertThat(new CliRunner(quayside).must(line("start").replace(old.url(), current.url())))
                    .contains("2 exchanges", "for their clients to make again: mine");
        }

        Channel here = channel(quayside);
        BridgeCase.publishAll(here, "orders", "inner.x", List.of("routed"));
        assertThat(here.messageCount("billing")).isOne();
        assertThat(management
                        .json("exchanges/" + vhost + "/inner")
                        .path("internal")
                        .asBoolean())
                .isTrue();
    }

    @Test
    void finishWaitsForWhatADelayedMessageExchangeHolds() throws Exception {
        migrate("start");
        AtomicInteger delayed = new AtomicInteger(2);
        try (EditedManagementApi withPlugin = new EditedManagementApi(old, (path, json) -> {
            if (path.startsWith("exchanges/")) {
                ((ArrayNode) json)
                        .addObject()
                        .put("name", "later")
                        .put("type", "x-delayed-message")
                        .put("messages_delayed", delayed.get());
            }
        })) {
            String finish = line("finish").replace(old.url(), withPlugin.url());
            assertThat(new CliRunner(quayside).run("", finish).errors())
                    .contains("exchange 'later'", "2 messages whose delay has not ended");
            delayed.set(0);
            assertThat(new CliRunner(quayside).must(finish)).contains("Finished");
        }
    }
}
