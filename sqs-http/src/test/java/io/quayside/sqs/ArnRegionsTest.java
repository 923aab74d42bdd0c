package io.quayside.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ARN reads back in the partition and region in which it was written. */
class ArnRegionsTest extends InProcessSqsCase {
    private final String topic = "arn:aws:sns:eu-west-1:000000000000:" + name;
    private final String queue = "arn:aws:sqs:eu-north-1:000000000000:" + name;

    @BeforeEach
    void createTopicAndDeadLetterQueue() throws Exception {
        sns("CreateTopic", "Name", name);
        call("CreateQueue", "{'QueueName': '" + name + "-dead'}");
    }

    private String subscribe(String endpoint) throws Exception {
        return sns("Subscribe", "Protocol", "sqs", "TopicArn", topic, "Endpoint", endpoint)
                .replaceFirst("(?s).*<SubscriptionArn>(.*)</SubscriptionArn>.*", "$1");
    }

    private String deadLetterQueue(String place) {
        return place + ":000000000000:" + name + "-dead";
    }

    private String redrive(String place) {
        return "'Attributes': {'RedrivePolicy': '{\\'deadLetterTargetArn\\':\\'" + deadLetterQueue(place)
                + "\\',\\'maxReceiveCount\\':3}'}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"arn:aws:sqs:eu-west-1", "arn:aws-cn:sqs:cn-north-1", "arn:aws:sqs:elasticmq"})
    void aQueuesRedrivePolicy(String place) throws Exception {
        call("SetQueueAttributes", "{" + redrive(place) + "}");

        JsonNode attributes =
                call("GetQueueAttributes", "{'AttributeNames': ['All']}").path("Attributes");
        assertThat(attributes.path("RedrivePolicy").asText())
                .isEqualTo("{\"deadLetterTargetArn\":\"" + deadLetterQueue(place) + "\",\"maxReceiveCount\":3}");
        assertThat(attributes.has("DeadLetterTargetArn")).isFalse();
        assertThat(attempt("CreateQueue", "{'QueueName': '" + name + "', " + redrive("arn:aws:sqs:us-west-2") + "}"))
                .startsWith("200");
    }

    @Test
    void aMoveTasksQueues() throws Exception {
        call("SetQueueAttributes", "{" + redrive("arn:aws:sqs:eu-north-1") + "}");
        String source = deadLetterQueue("arn:aws:sqs:eu-north-1");

        call("StartMessageMoveTask", "{'SourceArn': '" + source + "', 'DestinationArn': '" + queue + "'}");

        assertThat(call("ListMessageMoveTasks", "{'SourceArn': '" + source + "'}")
                        .toString())
                .contains("\"SourceArn\":\"" + source, "\"DestinationArn\":\"" + queue);
    }

    @Test
    void aTopicAndItsSubscription() throws Exception {
        String subscription = subscribe(queue);
        String dead = deadLetterQueue("arn:aws:sqs:sa-east-1");
        sns(
                "SetSubscriptionAttributes",
                "SubscriptionArn",
                subscription,
                "AttributeName",
                "RedrivePolicy",
                "AttributeValue",
                "{\"deadLetterTargetArn\":\"" + dead + "\"}");
        sns("Publish", "TopicArn", topic, "Message", "hello");

        assertThat(subscription).startsWith(topic + ":");
        assertThat(subscribe(queue.replace("eu-north-1", "us-east-1"))).isEqualTo(subscription);
        assertThat(sns("GetSubscriptionAttributes", "SubscriptionArn", subscription))
                .contains(subscription, queue, dead)
                .doesNotContain("us-east-1");
        assertThat(sns("ListSubscriptions", "NextToken", "")).contains(subscription, queue);
        assertThat(sns("GetTopicAttributes", "TopicArn", topic)).contains(topic).doesNotContain("us-east-1");
        assertThat(receiveBodies()).singleElement().asString().contains(topic).doesNotContain("us-east-1");
    }

    @Test
    void aPolicyThatDeniesAnEndpointDoesSoInEveryRegion() throws Exception {
        String policy = "{'Statement': [{'Effect': 'Deny', 'Principal': '*', 'Action': 'sns:Subscribe', 'Resource': '"
                + topic + "', 'Condition': {'StringEquals': {'sns:Endpoint': '" + queue + "'}}}]}";
        sns(
                "SetTopicAttributes",
                "TopicArn",
                topic,
                "AttributeName",
                "Policy",
                "AttributeValue",
                policy.replace('\'', '"'));

        assertThat(subscribe(queue)).contains("explicit deny");
        assertThat(subscribe(queue.replace("eu-north-1", "us-west-2"))).contains("explicit deny");
        assertThat(subscribe(deadLetterQueue("arn:aws:sqs:eu-north-1"))).startsWith(topic);
    }
}
