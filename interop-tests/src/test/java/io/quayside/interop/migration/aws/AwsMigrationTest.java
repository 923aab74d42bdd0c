package io.quayside.interop.migration.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.migration.aws.AwsMigration;
import io.quayside.bridge.migration.aws.AwsMigrationReport;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.gateway.Quayside;
import io.quayside.gateway.QuaysideBuilder;
import io.quayside.interop.fixtures.AwsClients;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;

/** A second Quayside stands in for AWS. */
class AwsMigrationTest extends AwsMigrationCase {
    private static final String ARN = "arn:aws:sqs:us-east-1:" + ACCOUNT + ":";

    @AutoClose
    private Quayside source;

    @AutoClose
    private AwsClients aws;

    @BeforeEach
    void startSource() throws IOException {
        source = Quayside.builder().inMemory().accountId(ACCOUNT).start();
        aws = new AwsClients(endpointsOf(source), "guest");
    }

    @Override
    AwsSelection selection() {
        return new AwsSelection(accessTo(source.httpUrl()), List.of(), true);
    }

    private void startTarget() throws IOException {
        startTarget(Quayside.builder().inMemory().accountId(ACCOUNT));
    }

    private String createFifo() {
        return aws.createQueue(
                "ledger.fifo",
                "FifoQueue",
                "true",
                "DeduplicationScope",
                "messageGroup",
                "FifoThroughputLimit",
                "perMessageGroupId");
    }

    private static String redriveTo(String queue) {
        return "{'deadLetterTargetArn': '" + ARN + queue + "', 'maxReceiveCount': 5}";
    }

    /** All that a client can read about the account, without counts and times. */
    private static List<Map<String, ?>> settings(AwsClients of) {
        List<Map<String, ?>> all = new ArrayList<>();
        for (String url : of.sqs.listQueues().queueUrls()) {
            Map<String, String> attributes = new HashMap<>(of.attributes(url));
            attributes.keySet().removeIf(name -> name.matches("Approximate.*|.*Timestamp"));
            all.add(attributes);
            all.add(of.sqs.listQueueTags(request -> request.queueUrl(url)).tags());
        }
        of.sns.listTopics().topics().forEach(topic -> {
            Map<String, String> attributes = new HashMap<>(of.sns
                    .getTopicAttributes(request -> request.topicArn(topic.topicArn()))
                    .attributes());
            attributes.replace("BeginningArchiveTime", "stated only by a topic that has an archive");
            all.add(attributes);
            all.add(Map.of(
                    "tags",
                    of.sns
                            .listTagsForResource(request -> request.resourceArn(topic.topicArn()))
                            .tags()));
        });
        of.sns
                .listSubscriptions()
                .subscriptions()
                .forEach(each -> all.add(of.sns
                        .getSubscriptionAttributes(request -> request.subscriptionArn(each.subscriptionArn()))
                        .attributes()));
        return all;
    }

    @Test
    void everySettingAndMessageArrivesAlsoOfAQueueMadeSinceStart() throws Exception {
        startTarget();
        String dead = aws.createQueue("dead");
        String orders = aws.createQueue(
                "orders",
                "VisibilityTimeout",
                "45",
                "RedrivePolicy",
                redriveTo("dead"),
                "Policy",
                "{'Statement': {'Effect': 'Deny', 'Principal': '*', 'Action': 'sqs:TagQueue', 'Resource': '" + ARN
                        + "orders'}}");
        aws.set(dead, "RedriveAllowPolicy", "{'redrivePermission':'denyAll'}");
        aws.sqs.tagQueue(request -> request.queueUrl(dead).tags(Map.of("team", "shop")));
        String topic =
                aws.createTopic("events", "DisplayName", "Events", "ArchivePolicy", "{'MessageRetentionPeriod': 30}");
        aws.sns.tagResource(request ->
                request.resourceArn(topic).tags(tag -> tag.key("team").value("shop")));
        aws.subscribe(
                topic,
                orders,
                "RawMessageDelivery",
                "true",
                "FilterPolicyScope",
                "MessageBody",
                "FilterPolicy",
                "{'a': {'b': [1]}}",
                "RedrivePolicy",
                "{'deadLetterTargetArn': '" + ARN + "dead'}");
        String ledger = createFifo();
        aws.subscribe(
                aws.createTopic("entries.fifo", "FifoTopic", "true", "ContentBasedDeduplication", "true"), ledger);
        sendInGroups(aws, ledger, 0, 60);
        JsonNode before = api.json("definitions");

        assertThat(run(AwsMigration::plan).copied()).isEqualTo("3 queues, 2 topics, 2 subscriptions");
        assertThat(api.json("definitions")).isEqualTo(before);
        assertThat(run(AwsMigration::start).notCarriedOver()).isEmpty();
        assertThat(settings(here)).isEqualTo(settings(aws));

        String id = aws.send(aws.createQueue("made-since-start"), "late");
        AwsMigrationReport finished = finish();

        assertThat(finished.copied()).isEqualTo("1 queue, 0 topics, 0 subscriptions");
        assertThat(finished.notCarriedOver()).isEmpty();
        assertThat(finished.queues()).allMatch(queue -> queue.onAws() == 0);
        assertThat(api.json("bridges")).isEmpty();
        assertThat(here.receive("made-since-start", 0))
                .extracting(Message::messageId)
                .containsExactly(id);
        assertGroupsInOrder(here, ledger, 60);
    }

    @Test
    @Tag("slow")
    void anAccountGetsAVhostWithItsIdAndAPrefixTakesTheQueuesThatItFeeds() throws Exception {
        startTarget(Quayside.builder().inMemory());
        aws.createQueue("dead");
        aws.createQueue("other");
        aws.subscribe(aws.createTopic("shop-events"), aws.createQueue("orders", "RedrivePolicy", redriveTo("dead")));
        AwsSelection shop = new AwsSelection(accessTo(source.httpUrl()), List.of("shop-"), true);

        assertThatThrownBy(() -> run(shop, "/", AwsMigration::start))
                .hasMessageContaining("vhost '/' has the account id 000000000000");
        AwsMigrationReport started = run(shop, null, AwsMigration::start);

        assertThat(started.queues())
                .extracting(AwsMigrationReport.QueueCounts::name)
                .containsExactly("dead", "orders");
        assertThat(api.json("vhosts/" + started.vhost()).path("aws_account").asText())
                .isEqualTo(ACCOUNT);
    }

    @Test
    void aServerIsNotMigratedIntoItself() throws Exception {
        startTarget();
        here.createQueue("orders");

        assertThatThrownBy(() ->
                        run(new AwsSelection(accessTo(target.httpUrl()), List.of(), true), null, AwsMigration::start))
                .hasMessageContaining("are Quayside's own");
    }

    @Test
    @Tag("slow")
    void messagesFollowTheConsumersUnchangedAndAbortSendsThemBack() throws Exception {
        startTarget();
        String orders = aws.createQueue("orders");
        String ledger = createFifo();
        aws.send(orders, "backlog");
        sendInGroups(aws, ledger, 0, 9);
        run(AwsMigration::start);
        Map<String, MessageAttributeValue> tenAttributes = IntStream.range(0, 10)
                .boxed()
                .collect(Collectors.toMap(
                        n -> "a" + n,
                        n -> MessageAttributeValue.builder()
                                .dataType("Number")
                                .stringValue("" + n)
                                .build()));

        here.sqs.sendMessage(request ->
                request.queueUrl(orders).messageBody("there and back").messageAttributes(tenAttributes));
        await().until(() ->
                aws.attributes(orders).get("ApproximateNumberOfMessages").equals("2"));
        assertThat(here.attributes(ledger)).containsEntry("ApproximateNumberOfMessages", "0");

        List<Message> moved = take(here, orders, 2);
        assertThat(moved).extracting(Message::body).containsExactly("backlog", "there and back");
        assertThat(moved.get(1).messageAttributes()).isEqualTo(tenAttributes);
        finish();
        sendInGroups(here, ledger, 9, 18);
        here.send(here.createQueue("only-here"), "stays");

        assertThatThrownBy(() -> run(migration -> migration.abort(false, PATIENCE, UNWATCHED)))
                .hasMessageContaining("'orders' still has a consumer on Quayside, or was polled");
        AwsMigrationReport aborted = run(migration -> migration.abort(true, PATIENCE, UNWATCHED));

        assertThat(aborted.notCarriedOver()).singleElement().asString().contains("only-here", "1 message");
        assertThat(api.json("bridges")).isEmpty();
        assertGroupsInOrder(aws, ledger, 18);
    }

    @Test
    @Tag("slow")
    void finishRefusesToReorderAFifoQueueOrToLeaveAMessageBehind() throws Exception {
        startTarget();
        String ledger = createFifo();
        String orders = aws.createQueue("orders", "VisibilityTimeout", "600");
        sendInGroups(aws, ledger, 0, 3);
        aws.send(orders, "held");
        Message held = aws.receive(orders, 0).get(0);
        run(AwsMigration::start);
        sendInGroups(here, ledger, 3, 6);

        assertThatThrownBy(this::finish)
                .hasMessageContaining("FIFO queue 'ledger.fifo' has 3 messages on AWS and 3 on Quayside");
        take(aws, ledger, 3);
        assertThatThrownBy(() -> run(migration -> migration.finish(false, Duration.ofMillis(1), UNWATCHED)))
                .hasMessageContaining("orders: 1 left");
        assertThat(api.json("bridges")).hasSize(2);
        aws.changeVisibility(orders, held, 0);

        finish();
        assertThat(here.bodies(orders)).containsExactly("held");
    }

    @Test
    @Tag("slow")
    void anInterruptedStepGoesOnAfterARestartAndWhatAwsRefusesIsParked(@TempDir Path directory) throws Exception {
        QuaysideBuilder stored = Quayside.builder().dataDirectory(directory).accountId(ACCOUNT);
        startTarget(stored);
        String ledger = createFifo();
        String small = aws.createQueue("small", "MaximumMessageSize", "1024");
        here.send(here.createQueue("small"), "x".repeat(2000));
        sendInGroups(here, here.createQueue("ledger.fifo", "FifoQueue", "true"), 0, 150);

        assertThatThrownBy(() -> run(migration -> migration.abort(false, PATIENCE, (moved, total) -> {
                    throw new IllegalStateException("interrupted");
                })))
                .hasMessage("interrupted");
        here.close();
        target.close();
        startTarget(stored);
        AwsMigrationReport aborted = run(migration -> migration.abort(false, PATIENCE, UNWATCHED));
        target.close();

        assertGroupsInOrder(aws, ledger, 150);
        assertThat(aws.bodies(small)).isEmpty();
        assertThat(aborted.parked()).containsExactly(Map.entry("migration.parked", 1L));
    }
}
