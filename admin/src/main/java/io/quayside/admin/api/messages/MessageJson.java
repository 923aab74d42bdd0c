package io.quayside.admin.api.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.Protocols;
import io.quayside.mapping.amqp091.BasicPropertiesTable;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp10.JmsView;
import io.quayside.mapping.content.TextEncoding;
import io.quayside.mapping.sqs.SqsMessage;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;

/**
 * Formats a message as RabbitMQ's API does, and as a client of each protocol would see it.
 *
 * @param maxBytes the length at which a body is cut off
 */
record MessageJson(boolean alwaysBase64, long maxBytes) {
    /** Roughly the memory that a message's JSON takes beside its body. */
    private static final int OVERHEAD_BYTES = 1024;

    long bytesOf(Delivery delivery) {
        Message message = delivery.message();
        return OVERHEAD_BYTES + message.size() - Math.max(0, message.body().length - maxBytes);
    }

    ObjectNode of(Delivery delivery) {
        Message message = delivery.message();
        MessageMapper.Amqp091Message basic = MessageMapper.toAmqp091(delivery, Integer.MAX_VALUE);
        ObjectNode json = ApiResponse.object()
                .put("id", message.uuid().toString())
                .put("arrived_at", message.arrivedAt())
                .put("protocol", Protocols.of(message.format()).label())
                .put("exchange", message.route().exchange())
                .put("routing_key", message.route().key())
                .put("redelivered", delivery.isRedelivered())
                .put("failures", delivery.failures())
                .put("payload_bytes", basic.body().length);
        json.set(
                "properties",
                CommonJson.table(BasicPropertiesTable.of(
                        new ContentHeader(basic.head()).content(basic.body()), message.persistent())));
        if (message.annotations().get(StreamOffset.KEY) instanceof Value.Int offset) {
            json.put("offset", offset.value());
        }
        if (!message.deaths().isEmpty()) {
            json.putObject("death")
                    .put("reason", MessageQuery.reasonOf(message))
                    .put("origin", MessageQuery.originOf(message))
                    .put("at", message.deaths().get(0).lastAt());
        }
        Optional<String> text = alwaysBase64 ? Optional.empty() : TextEncoding.decode(basic.body(), UTF_8);
        return json.put("payload_encoding", text.isPresent() ? "string" : "base64")
                .put(
                        "payload",
                        text.map(this::cut)
                                .orElseGet(() -> Base64.getEncoder().encodeToString(Arrays.copyOf(basic.body(), (int)
                                        Math.min(maxBytes, basic.body().length)))));
    }

    ObjectNode inEveryProtocol(Delivery delivery, boolean untypedAsText) {
        ObjectNode json = of(delivery);
        ObjectNode jms = (ObjectNode)
                CommonJson.table(JmsView.shown(MessageMapper.toAmqp10(delivery, untypedAsText), delivery.failures()));
        JsonNode body = jms.path("body");
        if (!body.isNull()) {
            String whole = body.isTextual() ? body.asText() : body.toPrettyString();
            jms.put("body", cut(whole)).put("is_cut", cut(whole).length() < whole.length());
        }
        json.set("jms", jms);
        SqsMessage sqs = MessageMapper.toSqs(delivery, name -> true);
        ObjectNode shown = json.putObject("sqs")
                .put("MessageId", delivery.message().uuid().toString())
                .put("Body", cut(sqs.body()));
        Optional.ofNullable(sqs.system().groupId()).ifPresent(group -> shown.put("MessageGroupId", group));
        json.put("sqs_body_is_cut", cut(sqs.body()).length() < sqs.body().length());
        ObjectNode attributes = shown.putObject("MessageAttributes");
        sqs.attributes().forEach((name, attribute) -> attributes.set(name, attribute.json()));
        return json;
    }

    /** Cuts the text to {@code maxBytes} of UTF-8, at the end of a character. */
    private String cut(String text) {
        if (text.length() * 3L <= maxBytes) {
            return text;
        }
        CharBuffer characters = CharBuffer.wrap(text);
        UTF_8.newEncoder().encode(characters, ByteBuffer.allocate((int) maxBytes), true);
        return text.substring(0, characters.position());
    }
}
