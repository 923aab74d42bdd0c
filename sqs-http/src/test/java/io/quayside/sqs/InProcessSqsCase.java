package io.quayside.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.mapping.json.Json;
import io.quayside.net.Forwarder;
import io.quayside.net.TrustedProxies;
import io.quayside.sqs.action.AwsAccount;
import io.quayside.sqs.action.HttpSubscriptions;
import io.quayside.sqs.action.SqsContext;
import io.quayside.testsupport.LoopbackServer;
import io.quayside.testsupport.RawAws;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a queue of its own on an in-memory server in this JVM, and signed raw requests to it. */
@Timeout(60)
abstract class InProcessSqsCase {
    @AutoClose
    private static LoopbackServer server;

    final RawAws raw = new RawAws("sqs", "guest");
    final String name = "t-" + UUID.randomUUID();
    String url;

    @BeforeAll
    static void startServer() {
        SqsContext.Options options = new SqsContext.Options("us-east-1", null, false, TrustedProxies.NONE);
        server = new LoopbackServer(broker -> new SqsListener(
                broker, Forwarder.NONE, new SilentHttpSubscriptions(), WebIdentityTokens.NONE, options));
    }

    @BeforeEach
    void createQueue() throws Exception {
        url = root();
        url = call("CreateQueue", "{'QueueName': '" + name + "'}")
                .path("QueueUrl")
                .asText();
    }

    static int port() {
        return server.port();
    }

    static String root() {
        return server.url("http") + "/";
    }

    /** Calls an action on the test's queue, which must succeed. The JSON is given with single quotes. */
    JsonNode call(String action, String json) throws Exception {
        String response = attempt(action, json);
        assertThat(response).startsWith("200 ");
        return Json.MAPPER.readTree(response.substring("200 ".length()));
    }

    /** Returns the response's status and body. */
    String attempt(String action, String json) throws Exception {
        return raw.json(url, action, json.replace('\'', '"'));
    }

    /** Calls an SNS action with names and values in turn. Returns the response's status and body. */
    static String sns(String action, String... fields) throws Exception {
        return new RawAws("sns", "guest").post(root(), "Action=" + action + "&" + RawAws.form(fields));
    }

    /** Returns the message's id. */
    String send(String body) throws Exception {
        return call("SendMessage", "{'MessageBody': '" + body + "'}")
                .path("MessageId")
                .asText();
    }

    JsonNode receive() throws Exception {
        return call("ReceiveMessage", "{'MaxNumberOfMessages': 10, 'AttributeNames': ['All']}")
                .path("Messages");
    }

    List<String> receiveBodies() throws Exception {
        return receive().findValuesAsText("Body");
    }

    /** Accepts every endpoint and POSTs nothing, so http subscriptions stay pending. */
    private static final class SilentHttpSubscriptions implements HttpSubscriptions {
        @Override
        public Optional<String> objection(String endpoint) {
            return Optional.empty();
        }

        @Override
        public boolean askToConfirm(AwsAccount account, TopicSubscription subscription) {
            return true;
        }

        @Override
        public CompletableFuture<Optional<String>> confirm(String topicArn, String token) {
            return CompletableFuture.completedFuture(Optional.empty());
        }

        @Override
        public void changed() {}

        @Override
        public Optional<String> certificate() {
            return Optional.empty();
        }
    }
}
