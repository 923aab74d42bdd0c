package io.quayside.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Setting and reading delivery policies. JSON is written with single quotes. */
class DeliveryPolicyTest extends InProcessSqsCase {
    private static final String POLICY = "DeliveryPolicy";
    private static final String EFFECTIVE = "EffectiveDeliveryPolicy";
    private static final String ENDPOINT = "http://127.0.0.1:1/hook";
    private static final String THROTTLED = "{'throttlePolicy':{'maxReceivesPerSecond':7}}";
    private static final Pattern ENTRY = Pattern.compile("<key>(.*?)</key><value>(.*?)</value>");

    private final String topic = "arn:aws:sns:us-east-1:000000000000:" + name;
    private String subscription;

    @BeforeEach
    void createTopicAndSubscription() throws Exception {
        sns("CreateTopic", "Name", name);
        subscription = subscribe("http", ENDPOINT, "").replaceFirst(".*<SubscriptionArn>(.*?)<.*", "$1");
    }

    private String subscribe(String protocol, String endpoint, String policy) throws Exception {
        return sns(
                "Subscribe&ReturnSubscriptionArn=true&Attributes.entry.1.key=" + POLICY,
                "TopicArn",
                topic,
                "Protocol",
                protocol,
                "Endpoint",
                endpoint,
                "Attributes.entry.1.value",
                policy.replace('\'', '"'));
    }

    private String setOnTopic(String policy) throws Exception {
        return sns(
                "SetTopicAttributes",
                "TopicArn",
                topic,
                "AttributeName",
                POLICY,
                "AttributeValue",
                policy.replace('\'', '"'));
    }

    private String setOnSubscription(String attribute, String value) throws Exception {
        return sns(
                "SetSubscriptionAttributes",
                "SubscriptionArn",
                subscription,
                "AttributeName",
                attribute,
                "AttributeValue",
                value.replace('\'', '"'));
    }

    private Map<String, String> ofTopic() throws Exception {
        return attributes(sns("GetTopicAttributes", "TopicArn", topic));
    }

    private Map<String, String> ofSubscription() throws Exception {
        return attributes(sns("GetSubscriptionAttributes", "SubscriptionArn", subscription));
    }

    private static Map<String, String> attributes(String response) {
        return ENTRY.matcher(response.replace("&quot;", "'"))
                .results()
                .collect(Collectors.toMap(entry -> entry.group(1), entry -> entry.group(2)));
    }

    @Test
    void aTopicsPolicyReadsBackWithoutDefaultsAndItsEffectivePolicyWithThem() throws Exception {
        String retry = "{'http':{'defaultHealthyRetryPolicy':{'minDelayTarget':5,'maxDelayTarget':6,'numRetries':1";

        setOnTopic(retry + "},'defaultThrottlePolicy':null}}");

        assertThat(ofTopic())
                .containsEntry(POLICY, retry + "},'disableSubscriptionOverrides':false}}")
                .containsEntry(
                        EFFECTIVE,
                        retry
                                + ",'numMaxDelayRetries':0,'numNoDelayRetries':0,'numMinDelayRetries':0,'backoffFunction':'linear'},"
                                + "'disableSubscriptionOverrides':false,'defaultRequestPolicy':{'headerContentType':'text/plain; charset=UTF-8'}}}");
        assertThat(setOnTopic(ofTopic().get(EFFECTIVE))).startsWith("200");

        setOnTopic("");

        assertThat(ofTopic()).doesNotContainKey(POLICY);
        assertThat(ofTopic().get(EFFECTIVE)).contains("'numRetries':9");
    }

    @Test
    void aSubscriptionOverridesItsTopicPartByPartUnlessTheTopicForbidsThat() throws Exception {
        String defaults =
                "{'http':{'defaultThrottlePolicy':{'maxReceivesPerSecond':2},'defaultRequestPolicy':{'headerContentType':'application/json'}";
        setOnTopic(defaults + "}}");
        setOnSubscription(POLICY, THROTTLED);

        assertThat(ofSubscription().get(POLICY))
                .isEqualTo(
                        "{'healthyRetryPolicy':null,'sicklyRetryPolicy':null,'throttlePolicy':{'maxReceivesPerSecond':7},'requestPolicy':null,'guaranteed':false}");
        assertThat(ofSubscription().get(EFFECTIVE)).contains("'maxReceivesPerSecond':7", "application/json");

        setOnTopic(defaults + ",'disableSubscriptionOverrides':true}}");

        assertThat(ofSubscription().get(EFFECTIVE)).contains("'maxReceivesPerSecond':2");
    }

    @Test
    void aSubscriptionsPolicyIsItsOwnAndEndsWithIt() throws Exception {
        assertThat(subscribe("http", ENDPOINT, THROTTLED)).startsWith("200");

        assertThat(subscribe("http", ENDPOINT, THROTTLED)).contains(subscription);
        assertThat(subscribe("http", ENDPOINT, THROTTLED.replace('7', '8'))).contains("already exists");
        assertThat(ofTopic().toString()).doesNotContain("maxReceivesPerSecond");
        assertThat(sns("CreateTopic", "Name", name)).startsWith("200");

        sns("Unsubscribe", "SubscriptionArn", subscription);
        sns("Subscribe", "TopicArn", topic, "Protocol", "http", "Endpoint", ENDPOINT);

        assertThat(ofSubscription()).containsKey(EFFECTIVE).doesNotContainKey(POLICY);
    }

    @Test
    void aContentTypeThatIsWrongForAnEnvelopeNeedsRawDelivery() throws Exception {
        String csv = "{'requestPolicy':{'headerContentType':'text/csv'}}";

        assertThat(setOnSubscription(POLICY, csv)).startsWith("400").contains("RawMessageDelivery");
        setOnSubscription("RawMessageDelivery", "true");
        assertThat(setOnSubscription(POLICY, csv)).startsWith("200");
        assertThat(setOnSubscription("RawMessageDelivery", "false")).startsWith("400");
    }

    @Test
    void aQueuesSubscriptionRefusesAPolicyByName() throws Exception {
        assertThat(subscribe("sqs", "arn:aws:sqs:us-east-1:000000000000:" + name, THROTTLED))
                .startsWith("400")
                .contains("DeliveryPolicy: it is supported only for http and https");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'minDelayTarget':1,'maxDelayTarget':1                                      | numRetries must be specified
            'numRetries':'3'                                                           | numRetries type mismatch, expecting integer
            'numRetries':101                                                           | numRetries must be less than or equal to 100
            'numRetries':4294967297                                                    | numRetries must be less than or equal to 100
            'numRetries':1,'minDelayTarget':0                                          | minDelayTarget must be greater than or equal to 1
            'numRetries':1,'minDelayTarget':9,'maxDelayTarget':8                       | maxDelayTarget must be greater than or equal to 9
            'numRetries':1,'minDelayTarget':1,'maxDelayTarget':1,'numNoDelayRetries':2 | numRetries must be at least the 2 retries
            'numRetries':1,'minDelayTarget':1,'maxDelayTarget':1,'backoffFunction':'x' | backoffFunction must be linear
            'numRetries':2,'minDelayTarget':1,'maxDelayTarget':3600                    | cannot be greater than 3600 seconds
            'retries':1                                                                | Unexpected JSON member
            """)
    void aBadRetryPolicyIsRefusedAtBothLevels(String members, String reason) throws Exception {
        assertThat(setOnSubscription(POLICY, "{'healthyRetryPolicy':{" + members + "}}"))
                .startsWith("400")
                .contains("Invalid parameter: DeliveryPolicy: ", "healthyRetryPolicy", reason);
        assertThat(setOnTopic("{'http':{'defaultHealthyRetryPolicy':{" + members + "}}}"))
                .startsWith("400")
                .contains("http.defaultHealthyRetryPolicy", reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {                                                                    | failed to parse JSON
            []                                                                   | not a JSON object
            {'http':{}}                                                          | Unexpected JSON member: http
            {'throttlePolicy':5}                                                 | throttlePolicy type mismatch
            {'throttlePolicy':{'maxReceivesPerSecond':0}}                        | must be greater than or equal to 1
            {'requestPolicy':{'headerContentType':'text/plain; charset=latin1'}} | headerContentType must be
            {'sicklyRetryPolicy':{}}                                             | sicklyRetryPolicy is not supported
            {'guaranteed':true}                                                  | guaranteed is not supported
            """)
    void aBadPolicyIsRefusedAndChangesNothing(String policy, String reason) throws Exception {
        assertThat(setOnSubscription(POLICY, policy)).startsWith("400").contains(reason);
        assertThat(ofSubscription()).doesNotContainKey(POLICY);
    }

    @Test
    void aDefinitionsFileCannotBringABadPolicy() {
        for (String attribute : new String[] {POLICY, POLICY + ":queue"}) {
            assertThat(SqsListener.objection(
                            Resource.exchange(name), ResourceMetadata.EMPTY.withAttribute(attribute, "{\"a\":1}")))
                    .contains("DeliveryPolicy: Unexpected JSON member: a");
        }
    }
}
