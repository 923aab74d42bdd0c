package io.quayside.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Request;
import io.quayside.core.fact.MessageCodec;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.selector.FilterFields;
import io.quayside.core.selector.Selector;
import io.quayside.core.selector.SelectorException;
import io.quayside.core.selector.SqlFilter;
import io.quayside.identity.role.RoleSessionTokens;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp091.FieldTables;
import io.quayside.mapping.amqp10.Amqp10Sections;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.dialect.Dialect;
import io.quayside.mapping.sns.FilterPolicyValidator;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.AccessPolicy;
import io.quayside.sqs.policy.AccessRequest;
import io.quayside.sqs.policy.PolicyActions;
import io.quayside.sqs.policy.PolicyException;
import io.quayside.sqs.protocol.FormDecoder;
import io.quayside.sqs.signature.SignatureVerifier;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Each parser may refuse its input, in its own way, and may do nothing else but accept it. */
class ParsersTest {
    private static final String MINUTE = "1m";
    private static final Route ROUTE = new Route("exchange", "key");

    static Stream<byte[]> texts(String... texts) {
        return Stream.of(texts).map(text -> text.replace('`', '"').getBytes(UTF_8));
    }

    private static Delivery delivery(Message message) {
        return new Delivery(
                new Receipt(1, 1, 1),
                message,
                Delivery.History.DELIVERED_BEFORE,
                1,
                1,
                0,
                Long.MAX_VALUE,
                Dialect.NONE.label());
    }

    /** No message that was accepted may block a queue, so every protocol must be able to show it. */
    private static void showInEveryProtocol(Message message) {
        Delivery delivery = delivery(MessageCodec.read(
                ByteBufUtil.getBytes(Unpooled.wrappedBuffer(MessageCodec.prefix(message), message.body()))));
        assertThat(MessageMapper.toAmqp091(delivery, 4096).head().length).isLessThanOrEqualTo(4096);
        assertThat(MessageMapper.toAmqp10(delivery, true)).isNotEmpty();
        assertThat(MessageMapper.toSqs(delivery, name -> true)).matches(SqsRules::allows);
        assertThat(MessageMapper.READER.selectable(message)).isNotNull();
        if (MessageMapper.READER.headers(message).get("x-group-id") instanceof Value.Text group
                && !group.value().isEmpty()) {
            assertThat(MessageMapper.READER.group(message)).isEqualTo(group.value());
        }
    }

    static Stream<byte[]> contentHeaders() {
        ByteBuf head = Unpooled.buffer().writeShort(0xA000);
        FieldTables.writeShortString(head, "text/plain; charset=utf-8");
        FieldTables.write(
                head,
                Map.of(
                        "x-group-id",
                        Value.of("g"),
                        "n",
                        Value.of(1L),
                        "t",
                        new Value.Array(List.of(new Value.Table(Map.of("d", new Value.Decimal(BigDecimal.TEN)))))));
        return Stream.of(ByteBufUtil.getBytes(head));
    }

    @MethodSource("contentHeaders")
    @FuzzTest(maxDuration = MINUTE)
    void amqpPropertiesAndTables(byte[] input) {
        Message message;
        try {
            message = new ContentHeader(input).message(0, ROUTE, "é".getBytes(UTF_8));
        } catch (MalformedException refused) {
            return;
        }
        showInEveryProtocol(message);
    }

    static Stream<byte[]> sections() {
        return contentHeaders()
                .map(head -> ByteBufUtil.getBytes(Unpooled.wrappedBuffer(MessageMapper.toAmqp10(
                                delivery(new ContentHeader(head).message(0, ROUTE, new byte[] {'a'})), false)
                        .toArray(byte[][]::new))));
    }

    @MethodSource("sections")
    @FuzzTest(maxDuration = MINUTE)
    void amqp10Sections(byte[] input) {
        Message message;
        try {
            Amqp10Sections sections = new Amqp10Sections(input);
            message = sections.message(0, new Route("exchange", sections.routingKey()));
            assertThat(sections.delayMillis(0)).isGreaterThanOrEqualTo(Request.QUEUE_DEFAULT);
        } catch (MalformedException refused) {
            return;
        }
        showInEveryProtocol(message);
    }

    static Stream<byte[]> selectors() {
        return texts(
                "n BETWEEN -1 AND 2.5e3 AND NOT (s LIKE 'a!%_' ESCAPE '!' OR `x-y` IN ('a','b')) AND n / 0x1F * 2L <> 7 OR b IS NOT NULL OR TRUE");
    }

    @MethodSource("selectors")
    @FuzzTest(maxDuration = MINUTE)
    void selector(byte[] input) {
        Selector selector;
        try {
            selector = new Selector(new String(input, UTF_8));
        } catch (SelectorException refused) {
            return;
        }
        Map<String, Value> fields = Map.of(
                "n",
                Value.of(Long.MIN_VALUE),
                "s",
                Value.of("a%é"),
                "b",
                new Value.Bool(true),
                "d",
                new Value.Decimal(BigDecimal.TEN));
        assertThat(selector.selects(fields::get)).isEqualTo(selector.selects(fields::get));
    }

    static Stream<byte[]> sqlFilters() {
        return texts(
                "-n % 7 * 2.5E-3 / h.priority != 1 AND NOT (a.s NOT LIKE 'a!%_' ESCAPE '!' OR [x]]y] IN (`a`, 0xFF, n + 1))"
                        + " OR p.creation_time >= UTC() - 60 OR b IS NOT NULL AND s < 0x00FF OR TRUE");
    }

    @MethodSource("sqlFilters")
    @FuzzTest(maxDuration = MINUTE)
    void sqlFilter(byte[] input) {
        SqlFilter filter;
        try {
            filter = new SqlFilter(new String(input, UTF_8));
        } catch (SelectorException refused) {
            return;
        }
        Map<String, Value> fields = Map.of(
                FilterFields.PRIORITY,
                Value.of(0),
                FilterFields.property("creation_time"),
                new Value.Timestamp(1),
                FilterFields.applicationProperty("n"),
                new Value.Int(Value.Width.ULONG, -1),
                FilterFields.applicationProperty("s"),
                Value.of("a%é"),
                FilterFields.applicationProperty("b"),
                new Value.Binary(new byte[] {-1}),
                FilterFields.applicationProperty("d"),
                new Value.Float64(Double.NaN));
        // Another node parses the text again.
        assertThat(new SqlFilter(filter.text()).selects(fields, 0)).isEqualTo(filter.selects(fields, 0));
    }

    static Stream<byte[]> accessPolicies() {
        return texts(
                "{`Version`:`2012-10-17`,`Statement`:[{`Effect`:`Deny`,`Principal`:{`AWS`:[`000000000000`,`*`]},`NotAction`:`sqs:Send*`,`Resource`:`arn:aws:sqs:*:*:q?`,`Condition`:{`IpAddress`:{`aws:SourceIp`:[`10.0.0.0/8`,`::1/128`]},`DateLessThan`:{`aws:CurrentTime`:`2030-01-01T00:00:00Z`},`Bool`:{`aws:SecureTransport`:`false`},`StringLikeIfExists`:{`aws:username`:`g*`}}}]}");
    }

    @MethodSource("accessPolicies")
    @FuzzTest(maxDuration = MINUTE)
    void accessPolicy(byte[] input) {
        AccessPolicy policy;
        try {
            policy = AccessPolicy.parse(new String(input, UTF_8), AwsService.SQS);
        } catch (PolicyException refused) {
            return;
        }
        AccessRequest request = new AccessRequest(
                new io.quayside.sqs.policy.IamUser("000000000000", "guest"),
                InetAddress.getLoopbackAddress(),
                false,
                Instant.EPOCH,
                PolicyActions.namesOf(AwsService.SQS, "ReceiveMessage"),
                List.of("arn:aws:sqs::000000000000:q1"),
                Map.of());
        assertThat(policy.evaluate(request)).isNotNull();
    }

    static Stream<byte[]> filterPolicies() {
        return texts(
                "{`a`:[`x`,1,null,{`prefix`:`p`},{`wildcard`:`a*b`},{`numeric`:[`>`,0,`<=`,1e3]},{`anything-but`:{`suffix`:`s`}},{`exists`:false},{`cidr`:`10.0.0.0/24`},{`equals-ignore-case`:`X`}],`$or`:[{`b`:{`c`:[true]}},{`d`:[`e`]}]}");
    }

    @MethodSource("filterPolicies")
    @FuzzTest(maxDuration = MINUTE)
    void filterPolicy(byte[] input) {
        MessageReader.Filter filter;
        try {
            filter = new MessageReader.Filter(FilterPolicyValidator.validate(new String(input, UTF_8), true), true);
        } catch (MalformedException refused) {
            return;
        }
        Message message = new ContentHeader(new byte[2])
                .message(0, ROUTE, "{\"a\":[\"10.0.0.1\",2.5,null],\"b\":{\"c\":true}}".getBytes(UTF_8));
        if (!filter.policy().isEmpty()) {
            assertThat(MessageMapper.READER.compile(Set.of(filter)).apply(message))
                    .isSubsetOf(filter);
        }
    }

    /** The header, the date and the target, a line each. */
    static Stream<byte[]> signatures() {
        return texts(
                "AWS4-HMAC-SHA256 Credential=guest/19700101/us-east-1/sqs/aws4_request, SignedHeaders=host;x-amz-date, Signature=00\n19700101T000000Z\n/a%20b?x=1",
                "\n\n/?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=guest%2F19700101%2Fr%2Fsqs%2Faws4_request&X-Amz-Date=19700101T000000Z&X-Amz-Expires=60&X-Amz-SignedHeaders=host&X-Amz-Signature=00");
    }

    @MethodSource("signatures")
    @FuzzTest(maxDuration = MINUTE)
    void signature(byte[] input) {
        String[] lines = (new String(input, ISO_8859_1) + "\n\n").split("\n", 4);
        HttpRequest request;
        try {
            request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, lines[2]);
            request.headers()
                    .set("Host", "localhost")
                    .set("X-Amz-Date", lines[1])
                    .set(lines[0].isEmpty() ? "Other" : "Authorization", lines[0]);
        } catch (IllegalArgumentException notHttp) {
            return;
        }
        SignatureVerifier check = new SignatureVerifier(
                new Authenticator(Catalog.initial(), false, InstantSource.system()),
                new RoleSessionTokens(new byte[32], ""),
                InstantSource.fixed(Instant.EPOCH));

        assertThatThrownBy(() -> check.verify(
                        request,
                        FormDecoder.parse(new QueryStringDecoder(request.uri()).rawQuery()),
                        new byte[0],
                        InetAddress.getLoopbackAddress()))
                .isInstanceOf(AwsException.class);
    }
}
