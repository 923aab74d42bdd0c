package io.quayside.interop.aws;

import static io.quayside.interop.fixtures.AwsClients.error;
import static io.quayside.testsupport.RawAws.form;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.SharedServerCase;
import io.quayside.interop.fixtures.WebEndpoint;
import io.quayside.testsupport.RawAws;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sts.StsClient;

/** The guest owns a queue and a topic. A stranger has another account, and a clerk may only configure in the guest's. */
class AwsAccessPolicyTest extends SharedServerCase {
    private final String url = aws.createQueue(name);
    private final String topic = aws.createTopic(name);
    private final String strangersName = "stranger-" + name;
    private final String clerksName = "clerk-" + name;
    private final AwsClients stranger = new AwsClients(server, strangersName);
    private final AwsClients clerk = new AwsClients(server, clerksName);
    private String strangersAccount;

    @BeforeEach
    void makeUsers() throws Exception {
        management.load("""
                {'vhosts': [{'name': 'abroad'}],
                 'users': [{'name': 'S', 'password': 'p', 'tags': [], 'access_keys': [{'id': 'S', 'secret': 'S', 'vhost': 'abroad'}]},
                           {'name': 'C', 'password': 'p', 'tags': [], 'access_keys': [{'id': 'C', 'secret': 'C'}]}],
                 'permissions': [{'user': 'S', 'vhost': 'abroad', 'configure': '.*', 'write': '.*', 'read': '.*'},
                                 {'user': 'C', 'vhost': '/', 'configure': '.*', 'write': '', 'read': ''}]}""".replace("'S'", "'" + strangersName + "'").replace("'C'", "'" + clerksName + "'"));
        try (StsClient sts = stranger.sts()) {
            strangersAccount = sts.getCallerIdentity().account();
        }
    }

    @AfterEach
    void closeClients() {
        stranger.close();
        clerk.close();
    }

    private static String policy(String effect, String principal, String action, String more) {
        return "{'Statement': {'Effect': '" + effect + "', 'Principal': " + principal + ", 'Action': '" + action + "'"
                + more + "}}";
    }

    private String grant(String action, String... parameters) throws Exception {
        return new RawAws("sqs", "guest").post(url, "Action=" + action + "&" + form(parameters));
    }

    @Test
    void anotherAccountMayDoWhatItIsAllowedAndNoMore() {
        assertThat(error(() -> stranger.send(url, "a"))).startsWith("403 AccessDenied");
        assertThat(error(() -> stranger.send(url + "-missing", "a"))).startsWith("403 AccessDenied");

        sqs.addPermission(request -> request.queueUrl(url)
                .label("abroad")
                .awsAccountIds(strangersAccount)
                .actions("SendMessage", "GetQueueUrl"));

        stranger.send(
                stranger.sqs
                        .getQueueUrl(request -> request.queueName(name).queueOwnerAWSAccountId("000000000000"))
                        .queueUrl(),
                "a");
        assertThat(error(() -> stranger.receive(url, 0))).startsWith("403 AccessDenied");
        assertThat(error(() -> clerk.send(url, "a"))).startsWith("403 AccessDenied");
        assertThat(aws.receive(url, 0).get(0).attributesAsStrings()).containsEntry("SenderId", strangersAccount);

        sqs.removePermission(request -> request.queueUrl(url).label("abroad"));
        assertThat(error(() -> stranger.send(url, "a"))).startsWith("403 AccessDenied");
        assertThat(aws.attributes(url)).doesNotContainKey("Policy");
    }

    @Test
    void noPolicyLetsAnotherAccountConfigureAQueue() {
        aws.set(url, "Policy", policy("Allow", "'*'", "sqs:*", ""));

        stranger.sqs.purgeQueue(request -> request.queueUrl(url));
        assertThat(error(() -> stranger.set(url, "Policy", ""))).startsWith("403 AccessDenied");
        assertThat(error(() -> stranger.sqs.deleteQueue(request -> request.queueUrl(url))))
                .startsWith("403 AccessDenied");
    }

    @Test
    void aDenyStopsCallersButNoSubscriptionAndNoAmqpClient() throws Exception {
        aws.subscribe(topic, url, "RawMessageDelivery", "true");
        aws.set(
                url,
                "Policy",
                policy("Deny", "'*'", "sqs:*", ", 'Resource': 'arn:aws:sqs:eu-west-1:000000000000:" + name + "'"));

        assertThat(error(() -> aws.send(url, "denied")))
                .startsWith("403 AccessDenied")
                .contains("explicit deny");
        aws.publish(topic, "subscribed");
        publish("", name, headers(Map.of()), "published");

        aws.set(url, "Policy", "");
        assertThat(aws.bodies(url)).containsExactly("subscribed", "published");
    }

    @Test
    void configuringAQueueIsNoWayToItsMessages() {
        String own = clerk.createQueue(name + "-own");

        assertThat(error(() -> clerk.set(url, "Policy", policy("Allow", "'*'", "sqs:*", ""))))
                .startsWith("403 AccessDenied read access");
        assertThat(error(() -> clerk.set(
                        url,
                        "RedrivePolicy",
                        "{'deadLetterTargetArn': '" + aws.arnOf(own) + "', 'maxReceiveCount': 1}")))
                .startsWith("403 AccessDenied");
        assertThat(error(() -> clerk.subscribe(topic, own))).startsWith("403 AuthorizationError");
    }

    @Test
    void theUsualStatementsForServicesAllowNoCallerAnything() {
        aws.set(
                url,
                "Policy",
                policy(
                        "Allow",
                        "'*'",
                        "sqs:SendMessage",
                        ", 'Condition': {'ArnEquals': {'aws:SourceArn': '" + topic + "'}}"));
        sns.addPermission(request -> request.topicArn(topic)
                .label("abroad")
                .awsAccountIds(strangersAccount)
                .actionNames("Publish"));

        assertThat(error(() -> stranger.send(url, "a"))).startsWith("403 AccessDenied");
        assertThat(error(() -> clerk.publish(topic, "a"))).startsWith("403 AuthorizationError");
        assertThat(stranger.publish(topic, "a")).isNotEmpty();
        sns.removePermission(request -> request.topicArn(topic).label("abroad"));
        assertThat(error(() -> stranger.publish(topic, "a"))).startsWith("403 AuthorizationError");
    }

    @Test
    void aPolicyThatCannotBeEvaluatedIsRefusedByName() {
        assertThat(error(() -> aws.set(
                        url,
                        "Policy",
                        policy(
                                "Deny",
                                "'*'",
                                "sqs:*",
                                ", 'Condition': {'StringNotEquals': {'aws:SourceVpce': 'vpce-1'}}"))))
                .isEqualTo(
                        "400 InvalidAttributeValue Invalid value for the parameter Policy. Reason: The condition key aws:SourceVpce is not supported.");
        assertThat(aws.attributes(url)).doesNotContainKey("Policy");
    }

    @Test
    void grantsAreAFaceOfTheSamePolicy() throws Exception {
        sqs.addPermission(request -> request.queueUrl(url)
                .label("both")
                .awsAccountIds(strangersAccount, "111122223333")
                .actions("SendMessage", "ReceiveMessage"));
        assertThat(grant("AddGrant", "Grantee.ID", clerksName, "Permission", "SendMessage"))
                .startsWith("200");
        clerk.send(url, "a");

        assertThat(grant("RemoveGrant", "Grantee.ID", strangersAccount, "Permission", "SENDMESSAGE"))
                .startsWith("200");

        assertThat(error(() -> stranger.send(url, "b"))).startsWith("403 AccessDenied");
        assertThat(stranger.bodies(url)).containsExactly("a");
        assertThat(grant("ListGrants", "Grantee.ID", strangersAccount))
                .contains(
                        "<ListGrantsResult><GrantList><Grantee><ID>" + strangersAccount
                                + "</ID><DisplayName>abroad</DisplayName></Grantee><Permission>RECEIVEMESSAGE</Permission></GrantList></ListGrantsResult>");
        assertThat(grant("ListGrants", "Permission", "SendMessage"))
                .contains("111122223333", clerksName)
                .doesNotContain(strangersAccount);
    }

    @Test
    void permissionsThatAreAddedAtOnceAreAllKept() throws Exception {
        IntStream.range(0, 16)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> sqs.addPermission(request -> request.queueUrl(url)
                                .label("label" + i)
                                .awsAccountIds(strangersAccount)
                                .actions("SendMessage")),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(new ObjectMapper()
                        .readTree(aws.attributes(url).get("Policy"))
                        .path("Statement"))
                .hasSize(16);
    }

    @Test
    void aDenyHoldsOnEveryWayRound() throws Exception {
        String dead = aws.createQueue(name + "-dead");
        String deadArn = aws.arnOf(dead);
        String redrive = "{'deadLetterTargetArn': '" + deadArn + "', 'maxReceiveCount': 1}";
        aws.set(url, "RedrivePolicy", redrive);
        channel.queueDeclare(name + ".amqp", true, false, false, null);
        String urlArn = aws.arnOf(url);

        aws.set(url, "Policy", policy("Deny", "'*'", "sqs:SendMessage", ""));
        assertThat(error(() -> sqs.startMessageMoveTask(request -> request.sourceArn(deadArn))))
                .contains("sqs:SendMessage", "explicit deny");
        assertThat(error(() -> aws.createQueue(name + "-b", "RedrivePolicy", redrive.replace(deadArn, urlArn))))
                .contains("sqs:SendMessage", "explicit deny");
        aws.set(dead, "Policy", policy("Deny", "'*'", "sqs:ReceiveMessage", ""));
        assertThat(error(() -> sqs.startMessageMoveTask(
                        request -> request.sourceArn(deadArn).destinationArn(deadArn))))
                .contains("sqs:ReceiveMessage", "explicit deny");
        aws.set(aws.urlOf(name + ".amqp"), "Policy", policy("Deny", "'*'", "sqs:SetQueueAttributes", ""));
        assertThat(error(() -> aws.createQueue(name + ".amqp", "DelaySeconds", "900")))
                .contains("sqs:SetQueueAttributes", "explicit deny");
        String notThatQueue = policy(
                "Deny",
                "'*'",
                "sns:Subscribe",
                ", 'Condition': {'StringEquals': {'sns:Protocol': 'sqs', 'sns:Endpoint': '" + urlArn + "'}}");
        sns.setTopicAttributes(request ->
                request.topicArn(topic).attributeName("Policy").attributeValue(notThatQueue.replace('\'', '"')));
        assertThat(error(() -> sns.subscribe(request -> request.topicArn(topic)
                        .protocol("SQS")
                        .endpoint(urlArn.replace("us-east-1", "eu-west-1").replace(":t-", ":%74-")))))
                .contains("explicit deny");
    }

    @Test
    void declaringAQueueDoesNotAdoptOneThatItsUserMayNotRead() throws Exception {
        govern("{'aws-dialect': 'celery'}");
        aws.send(aws.createQueue(name + "-pay"), "secret");

        var factory = server.rabbit();
        factory.setUsername(clerksName);
        factory.setPassword("p");
        try (var connection = factory.newConnection()) {
            assertThat(connection
                            .createChannel()
                            .queueDeclare(name + ".pay", true, false, false, null)
                            .getMessageCount())
                    .isZero();
        }
    }

    @Test
    void whoeverMaySubscribeMayStateADeliveryPolicyAndNobodyElseMayChangeIt() throws Exception {
        String throttled = "{\"throttlePolicy\": {\"maxReceivesPerSecond\": 7}}";
        sns.addPermission(request -> request.topicArn(topic)
                .label("abroad")
                .awsAccountIds(strangersAccount)
                .actionNames("Subscribe"));

        try (WebEndpoint endpoint = new WebEndpoint()) {
            String subscription = stranger.sns
                    .subscribe(request -> request.topicArn(topic)
                            .protocol("http")
                            .endpoint(endpoint.url())
                            .attributes(Map.of("DeliveryPolicy", throttled))
                            .returnSubscriptionArn(true))
                    .subscriptionArn();
            endpoint.next();

            assertThat(error(() -> clerk.sns.setSubscriptionAttributes(request -> request.subscriptionArn(subscription)
                            .attributeName("DeliveryPolicy")
                            .attributeValue(""))))
                    .startsWith("403");
            assertThat(sns.getSubscriptionAttributes(request -> request.subscriptionArn(subscription))
                            .attributes()
                            .get("DeliveryPolicy"))
                    .contains("\"maxReceivesPerSecond\":7");
        }
    }
}
