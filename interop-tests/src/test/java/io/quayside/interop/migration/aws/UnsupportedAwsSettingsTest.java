package io.quayside.interop.migration.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.migration.aws.AwsMigration;
import io.quayside.bridge.migration.aws.AwsMigrationReport;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.examples.Endpoints;
import io.quayside.gateway.Quayside;
import io.quayside.interop.fixtures.WebEndpoint;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Scripted answers in AWS's form, with settings that neither Quayside nor ElasticMQ could hold. */
@Tag("slow")
class UnsupportedAwsSettingsTest extends AwsMigrationCase {
    private static final String TOPIC = "arn:aws:sns:us-east-1:" + ACCOUNT + ":events";
    private static final String POLICY = """
            {'Statement': [
              {'Sid': 'group', 'Effect': 'Allow', 'Principal': {'AWS': 'arn:aws:iam::123456789012:group/app'}, 'Action': 'sqs:*'},
              {'Sid': 'owner', 'Effect': 'Allow', 'Principal': {'AWS': '123456789012'}, 'Action': 'SQS:*'},
              {'Sid': 'uploads', 'Effect': 'Allow', 'Principal': {'Service': 's3.amazonaws.com'}, 'Action': 'sqs:SendMessage'}]}""";

    @AutoClose
    private final WebEndpoint aws = new WebEndpoint();

    @AutoClose
    private final WebEndpoint subscriber = new WebEndpoint();

    UnsupportedAwsSettingsTest() throws IOException {}

    @BeforeEach
    void start() throws IOException {
        aws.behaviour = this::answer;
        startTarget(Quayside.builder().inMemory().accountId(ACCOUNT).allowHttpHosts(Endpoints.HOST));
    }

    @Override
    AwsSelection selection() {
        return new AwsSelection(accessTo(URI.create(aws.url())), List.of(), true);
    }

    private static String actionOf(WebEndpoint.Posted call) {
        String target = call.headers().getFirst("X-Amz-Target");
        return target != null ? target.replace("AmazonSQS.", "") : call.body().replaceFirst("Action=(\\w+).*", "$1");
    }

    private WebEndpoint.Response answer(WebEndpoint.Posted call) {
        String action = actionOf(call);
        String body = switch (action) {
            case "ListQueues" -> "{'QueueUrls': ['" + aws.url() + "/" + ACCOUNT + "/orders']}";
            case "ListQueueTags" -> "{}";
            case "GetQueueAttributes" ->
                "{'Attributes': {'QueueArn': 'arn:aws:sqs:us-east-1:" + ACCOUNT
                        + ":orders', 'SqsManagedSseEnabled': 'true', 'Policy': '"
                        + POLICY.replace("\n", "").replace("'", "\\'") + "'}}";
            case "ListTopics" -> "<Topics><member><TopicArn>" + TOPIC + "</TopicArn></member></Topics>";
            case "GetTopicAttributes" ->
                attributes("TracingConfig", "Active", "ArchivePolicy", "{'MessageRetentionPeriod': '7'}");
            case "GetSubscriptionAttributes" ->
                attributes(
                        "FilterPolicy",
                        "{'kind': ['order']}",
                        "ReplayPolicy",
                        "{'PointType': 'Timestamp', 'StartingPoint': '2024-01-01T00:00:00Z'}",
                        "DeliveryPolicy",
                        "{'requestPolicy': {'headerContentType': 'application/json'}}");
            case "ListTagsForResource" -> "<Tags/>";
            case "ListSubscriptionsByTopic" ->
                "<Subscriptions>"
                        + subscription(TOPIC + ":1", "lambda", "arn:aws:lambda:us-east-1:" + ACCOUNT + ":function:ship")
                        + subscription(TOPIC + ":2", "http", subscriber.url() + "/hook")
                        + subscription("PendingConfirmation", "email", "ops@example.com") + "</Subscriptions>";
            default -> throw new AssertionError(action + " is not a call that only reads");
        };
        return new WebEndpoint.Response(
                200,
                body.startsWith("{")
                        ? body
                        : "<%1$sResponse><%1$sResult>%2$s</%1$sResult></%1$sResponse>".formatted(action, body));
    }

    private static String attributes(String... namesAndValues) {
        String entries = "<entry><key>%s</key><value>%s</value></entry>".repeat(namesAndValues.length / 2);
        return "<Attributes>" + entries.formatted((Object[]) namesAndValues) + "</Attributes>";
    }

    private static String subscription(String arn, String protocol, String endpoint) {
        return "<member><SubscriptionArn>%s</SubscriptionArn><Protocol>%s</Protocol><Endpoint>%s</Endpoint></member>"
                .formatted(arn, protocol, endpoint);
    }

    @Test
    void thePlanNamesWhatStartLeavesOutAndASubscribersMessagesAreKept() throws Exception {
        AwsMigrationReport plan = run(AwsMigration::plan);

        assertThat(String.join("\n", plan.notCarriedOver()))
                .hasLineCount(5)
                .contains(
                        "TracingConfig of topic 'events'",
                        "ReplayPolicy of the http subscription",
                        "function:ship",
                        "ops@example.com",
                        "the Allow statement 'group' in the Policy of queue 'orders'");
        assertThat(String.join("\n", plan.differs()))
                .contains(
                        "--encrypted-volume",
                        "an AWS service",
                        "a whole account",
                        "the archive starts empty",
                        "--allow-http-hosts");
        assertThat(run(AwsMigration::start).notCarriedOver()).isEqualTo(plan.notCarriedOver());
        assertThat(here.attributes("orders").get("Policy")).contains("uploads").doesNotContain("group");

        here.publish(TOPIC, "filtered out", "kind", "other");
        here.publish(TOPIC, "wanted", "kind", "order");

        WebEndpoint.Posted posted = subscriber.next();
        assertThat(posted.headers().getFirst("Content-Type")).isEqualTo("application/json");
        JsonNode notification = posted.json();
        assertThat(notification.path("Message").asText()).isEqualTo("wanted");
        assertThat(notification.path("SigningCertURL").asText())
                .startsWith(target.httpUrl().toString());
        AwsMigrationReport during = run(AwsMigration::plan);
        assertThat(during.notCarriedOver()).isEqualTo(plan.notCarriedOver());
        assertThat(during.parked()).hasSize(1).allSatisfy((queue, messages) -> {
            assertThat(queue).startsWith("migration.parked.events.lambda-");
            assertThat(messages).isOne();
        });
    }

    @Test
    void aMissingPermissionIsNamedWhetherTheCommandOrTheServerLacksIt() {
        WebEndpoint.Response denied =
                new WebEndpoint.Response(403, "{'__type': 'AccessDenied', 'message': 'not allowed'}");

        aws.behaviour = call -> actionOf(call).equals("ListQueueTags") ? denied : answer(call);
        assertThatThrownBy(() -> run(AwsMigration::plan))
                .hasMessageContainingAll("sqs:ListQueueTags", "orders", "AccessDenied");

        // Only the server's check asks for this one attribute.
        aws.behaviour = call -> call.body().contains("QueueArn") ? denied : answer(call);
        assertThatThrownBy(() -> run(AwsMigration::start))
                .hasMessageContainingAll("Quayside itself cannot use", "AccessDenied");
    }
}
