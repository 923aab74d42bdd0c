package io.quayside.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.sqs.api.Arn;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueUrlTest {
    @ParameterizedTest
    @CsvSource({
        "http://host:1/123456789012/a%20b, 123456789012:a b",
        "http://host/prefix/123456789012/q/, 123456789012:q",
        "123456789012/q, 123456789012:q",
        "http://host/queue/q, default:q",
        "http://host/0123456789012/q,",
        "http://host/12345678901x/q,",
        "http://host/123456789012/q?a,",
        "http://host/123456789012//,",
        "/,",
        "'',",
        "q,"
    })
    void aUrlNamesAQueueByTheEndOfItsPath(String url, String queue) {
        assertThat(Arn.ofQueueUrl(url, () -> "default").map(arn -> arn.account() + ":" + arn.name()))
                .isEqualTo(Optional.ofNullable(queue));
    }
}
