package io.quayside.sqs.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.AccessPolicy.Decision;
import java.net.InetAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON is written with single quotes. */
class AccessPolicyTest {
    private static final AccessRequest BATCH_FROM_TILL = new AccessRequest(
            new IamUser("111122223333", "till"),
            InetAddress.getLoopbackAddress(),
            false,
            Instant.parse("2026-06-01T00:00:00Z"),
            PolicyActions.namesOf(AwsService.SQS, "SendMessageBatch"),
            List.of("arn:aws:sqs::000000000000:orders"),
            Map.of());

    /** Of a statement that allows everyone everything, but for these elements. */
    private static AccessPolicy allowing(String elements) {
        String principal = elements.contains("Principal':") ? "" : "'Principal': '*', ";
        String action = elements.contains("Action':") ? "" : "'Action': '*', ";
        return parse("{'Statement': {'Effect': 'Allow', " + principal + action + elements + "}}");
    }

    private static AccessPolicy parse(String policy) {
        return AccessPolicy.parse(policy.replace('\'', '"'), AwsService.SQS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'Principal': {'AWS': '111122223333'}                         | 'Principal': {'AWS': '000000000000'}
            'Principal': {'AWS': ['arn:aws:iam::111122223333:root']}     | 'Principal': {'Service': 'sns.amazonaws.com'}
            'Principal': {'AWS': 'arn:aws:iam::111122223333:user/till'}  | 'Principal': {'AWS': 'arn:aws:iam::000000000000:user/till'}
            'NotPrincipal': {'AWS': '000000000000'}                      | 'NotPrincipal': {'AWS': '*'}
            'Action': 'SQS:sendmessage'                                  | 'Action': 'sqs:Receive*'
            'NotAction': 'sqs:DeleteMessage'                             | 'NotAction': 'sqs:SendMessage'
            'Resource': 'arn:aws:sqs:eu-west-1:*:ord?r*'                 | 'Resource': 'arn:aws:sqs:*:*:orders-2'
            'Resource': 'arn:aws:sqs:*'                                  | 'NotResource': '*'
            'NotResource': 'orders'                                      | 'Resource': ['orders', '']
            """)
    void aStatementAppliesWithOneAndNotWithTheOther(String applying, String notApplying) {
        assertThat(allowing(applying).evaluate(BATCH_FROM_TILL)).isEqualTo(Decision.ALLOW);
        assertThat(allowing(notApplying).evaluate(BATCH_FROM_TILL)).isEqualTo(Decision.NO_MATCH);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            StringEquals               | aws:username        | ['a', 'till']  | true
            StringNotEquals            | AWS:UserName        | ['a', 'till']  | false
            StringEqualsIgnoreCase     | aws:username        | 'TILL'         | true
            ArnLike                    | aws:PrincipalArn    | 'arn:*:user/t*' | true
            ArnLike                    | aws:SourceArn       | '*'            | false
            ArnNotEquals               | aws:SourceArn       | 'arn:a'        | true
            ArnLikeIfExists            | aws:SourceArn       | 'arn:a'        | true
            ForAnyValue:StringNotLike  | aws:SourceArn       | 'arn:a'        | false
            ForAllValues:StringEquals  | aws:SourceArn       | 'arn:a'        | true
            Null                       | aws:SourceOwner     | 'true'         | true
            Bool                       | aws:SecureTransport | false          | true
            IpAddress                  | aws:SourceIp        | ['127.0.0.0/8', '::1'] | true
            NotIpAddress               | aws:SourceIp        | '10.0.0.0/8'   | true
            DateLessThan               | aws:CurrentTime     | '2026-06-01T01:00:00+02:00' | false
            DateGreaterThanEquals      | aws:EpochTime       | '2026-06-01'   | true
            NumericNotEquals           | aws:EpochTime       | 1              | true
            """)
    void aConditionHoldsOrNot(String operator, String key, String values, boolean holds) {
        assertThat(allowing("'Condition': {'" + operator + "': {'" + key + "': " + values + "}}")
                        .evaluate(BATCH_FROM_TILL))
                .isEqualTo(holds ? Decision.ALLOW : Decision.NO_MATCH);
    }

    @Test
    void aDenyBeatsAnAllow() {
        assertThat(parse(
                                "{'Statement': [{'Effect': 'Allow', 'Principal': '*', 'Action': '*'}, {'Effect': 'Deny', 'Principal': '*', 'Action': 'sqs:SendMessage'}]}")
                        .evaluate(BATCH_FROM_TILL))
                .isEqualTo(Decision.DENY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'Principal': {'AWS': 'arn:aws:iam::111122223333:group/g'}   | group/g
            'Principal': {'Federated': 'idp'}                           | Federated
            'Principal': {'Service': [{}]}                              | Service
            'Action': 's3:GetObject'                                    | s3:GetObject
            'Action': 'sqs:SendMesage'                                  | sqs:SendMesage
            'Resource': '*orders'                                       | The resource *orders
            'Resource': 'arn:aws:sqs:us-*'                              | The resource arn
            'Resource': 'arn:aws:sqs:*:*:${aws:username}'               | policy variable
            'Conditions': {}                                            | Conditions
            'Sid': {}                                                   | Sid
            'Condition': {'BinaryEquals': {'aws:username': 'a'}}        | BinaryEquals
            'Condition': {'Bool': {'aws:SecureTransport': 'no'}}        | no is not true or false
            'Condition': {'IpAddress': {'aws:SourceIp': 'localhost'}}   | localhost
            'Condition': {}, 'Condition': {}                            | Duplicate
            """)
    void whatCannotBeEvaluatedIsRefusedByName(String elements, String named) {
        assertThatThrownBy(() -> allowing(elements))
                .isInstanceOf(PolicyException.class)
                .hasMessageContaining(named);
    }
}
