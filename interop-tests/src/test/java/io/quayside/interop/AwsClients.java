package io.quayside.interop;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quayside.examples.Endpoints;
import java.net.URI;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sts.StsClient;

/** One user's clients from the AWS SDK for Java. Attributes are given as names and values in turn, and JSON with single quotes. */
final class AwsClients implements AutoCloseable {
    final URI endpoint;
    final SqsClient sqs;
    final SnsClient sns;
    private final String key;

    /** @param key the access key, and its secret too */
    AwsClients(Endpoints at, String key) {
        this.endpoint = URI.create("http://" + Endpoints.HOST + ":" + at.httpPort());
        this.key = key;
        this.sqs = build(SqsClient.builder());
        this.sns = build(SnsClient.builder());
    }

    StsClient sts() {
        return build(StsClient.builder());
    }

    private <B extends AwsClientBuilder<B, C>, C> C build(B builder) {
        return builder.endpointOverride(endpoint)
                .region(Region.US_EAST_1)
                .credentialsProvider(() -> AwsBasicCredentials.create(key, key))
                .overrideConfiguration(override -> override.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
    }

    static Map<String, String> pairs(String... namesAndValues) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            pairs.put(namesAndValues[i], namesAndValues[i + 1].replace('\'', '"'));
        }
        return pairs;
    }

    /** Its status, code and message. */
    static String error(ThrowingCallable call) {
        AwsServiceException refusal = (AwsServiceException) requireNonNull(catchThrowable(call), "no error");
        return refusal.statusCode() + " " + refusal.awsErrorDetails().errorCode() + " "
                + refusal.awsErrorDetails().errorMessage();
    }

    /** Returns its URL. */
    String createQueue(String name, String... attributes) {
        return sqs.createQueue(request -> request.queueName(name).attributesWithStrings(pairs(attributes)))
                .queueUrl();
    }

    String urlOf(String queue) {
        return sqs.getQueueUrl(request -> request.queueName(queue)).queueUrl();
    }

    void set(String url, String... attributes) {
        sqs.setQueueAttributes(request -> request.queueUrl(url).attributesWithStrings(pairs(attributes)));
    }

    Map<String, String> attributes(String url) {
        return sqs.getQueueAttributes(request -> request.queueUrl(url).attributeNamesWithStrings("All"))
                .attributesAsStrings();
    }

    String arnOf(String url) {
        return attributes(url).get("QueueArn");
    }

    /** Returns its id. */
    String send(String url, String body) {
        return sqs.sendMessage(request -> request.queueUrl(url).messageBody(body))
                .messageId();
    }

    List<Message> receive(String url, int waitSeconds) {
        return sqs.receiveMessage(request -> request.queueUrl(url)
                        .waitTimeSeconds(waitSeconds)
                        .maxNumberOfMessages(10)
                        .messageAttributeNames("All")
                        .messageSystemAttributeNamesWithStrings("All"))
                .messages();
    }

    List<String> bodies(String url) {
        return receive(url, 0).stream().map(Message::body).toList();
    }

    void delete(String url, Message message) {
        sqs.deleteMessage(request -> request.queueUrl(url).receiptHandle(message.receiptHandle()));
    }

    void changeVisibility(String url, Message message, int seconds) {
        sqs.changeMessageVisibility(request ->
                request.queueUrl(url).receiptHandle(message.receiptHandle()).visibilityTimeout(seconds));
    }

    /** Returns its ARN. */
    String createTopic(String name, String... attributes) {
        return sns.createTopic(request -> request.name(name).attributes(pairs(attributes)))
                .topicArn();
    }

    /** Returns the subscription's ARN. */
    String subscribe(String topicArn, String url, String... attributes) {
        return sns.subscribe(request -> request.topicArn(topicArn)
                        .protocol("sqs")
                        .endpoint(arnOf(url))
                        .attributes(pairs(attributes)))
                .subscriptionArn();
    }

    /** Its attributes are all strings. Returns its id. */
    String publish(String topicArn, String message, String... attributes) {
        Map<String, software.amazon.awssdk.services.sns.model.MessageAttributeValue> typed = new HashMap<>();
        pairs(attributes)
                .forEach((name, value) -> typed.put(
                        name,
                        software.amazon.awssdk.services.sns.model.MessageAttributeValue.builder()
                                .dataType("String")
                                .stringValue(value)
                                .build()));
        return sns.publish(
                        request -> request.topicArn(topicArn).message(message).messageAttributes(typed))
                .messageId();
    }

    @Override
    public void close() {
        sqs.close();
        sns.close();
    }
}
