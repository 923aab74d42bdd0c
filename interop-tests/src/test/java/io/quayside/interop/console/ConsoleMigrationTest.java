package io.quayside.interop.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.examples.Endpoints;
import io.quayside.gateway.Quayside;
import io.quayside.interop.bridge.BridgeCase;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.RealRabbitMq;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsoleMigrationTest extends ConsoleCase {
    @Test
    void aMigrationFromRabbitMqIsPlannedStartedAndFinished() throws Exception {
        ManagementApiClient old = new ManagementApiClient(RealRabbitMq.endpoints(), "guest", "guest");
        String queue = "queues/" + vhost + "/" + ManagementClient.path(MARKUP);
        old.must("PUT", "vhosts/" + vhost, "");
        old.must("PUT", queue, "{'durable': true}");
        ConnectionFactory factory = old.rabbit();
        factory.setVirtualHost(vhost);
        try (Connection connection = factory.newConnection()) {
            BridgeCase.publishAll(connection.createChannel(), "", MARKUP, List.of("1", "2", "3"));
        }

        tab.press("Migration");
        tab.choose("kind", "rabbitmq");
        tab.fill("from", old.url());
        tab.fill("user", "guest");
        tab.fill("vhost", vhost);
        tab.fill("password", "wrong\n");
        tab.shows(".run", "failed", "the login of user 'guest' was refused");
        tab.hasCount("form[aria-busy]", 0);
        tab.fill("password", "guest\n");
        tab.shows(".run", "done", "1 queue", MARKUP);
        savePicture("migration plan");
        tab.hasCount("form[aria-busy]", 0);

        pressAndConfirm("Start", "This copies", "1 queue", old.url());
        tab.shows("main", "1 shared queue", "running, after start");
        send(MARKUP, null, "4");
        tab.press("Abort");
        tab.shows("dialog", "takes 1 message out of 1 queue on this server");
        tab.press("Cancel");

        BrowserTab.soon(
                () -> assertThat(old.json(queue).path("messages").asInt()).isEqualTo(3));
        tab.press("Finish");
        tab.shows("dialog", "takes 3 messages out of 1 queue on " + old.url(), MARKUP);
        tab.click("[name=force]");
        savePicture("migration finish");
        confirm("Finish");
        tab.shows(".run", "Finish done", "Left behind");

        assertThat(takeAll(MARKUP)).containsExactly("4", "1", "2", "3");
        assertThat(api.json("migration/runs").at("/0/settings/force").asBoolean())
                .isTrue();
        old.must("DELETE", "vhosts/" + vhost, "");
    }

    /** A second Quayside stands in for AWS. */
    @Test
    void anAccountsQueuesAreCountedBeforeTheyAreEmptied() throws Exception {
        String account = api.json("vhosts/" + vhost).path("aws_account").asText();
        try (Quayside source = Quayside.builder().inMemory().accountId(account).start();
                AwsClients aws =
                        new AwsClients(new Endpoints(0, source.httpUrl().getPort(), 0), "guest")) {
            aws.send(aws.createQueue("orders"), "moved");
            aws.send(aws.createQueue("other"), "stays");

            tab.press("Migration");
            tab.choose("kind", "aws");
            tab.fill("region", "us-east-1");
            tab.fill("aws-access-key", "guest");
            tab.fill("aws-secret-key", "guest");
            tab.fill("prefix", "ord");
            tab.press("Other settings");
            tab.fill("aws-endpoint", source.httpUrl().toString());
            pressAndConfirm("Finish", "takes 1 message out of 1 queue on aws:us-east-1");

            tab.shows(".run", "Finish done", "On AWS", "orders");
            assertThat(takeAll("orders")).containsExactly("moved");
        }
    }
}
