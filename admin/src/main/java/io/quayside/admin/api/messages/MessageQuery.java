package io.quayside.admin.api.messages;

import io.quayside.admin.http.ApiRequest;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.amqp091.BasicPropertiesTable;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.TextEncoding;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A search that is done on what the API shows of a message, and so off the writer's thread. Every part that is given must
 * match.
 *
 * @param text is anywhere in the body, in any case
 * @param headers by the name of a header or property, its value as text. An empty value stands for any
 * @param reason why the message last died
 * @param origin the queue in which it last died
 */
record MessageQuery(
        Optional<String> text, Map<String, String> headers, Optional<String> reason, Optional<String> origin) {
    /** The reason of a message that is no dead letter. */
    static final String ALIVE = "none";

    static MessageQuery of(ApiRequest call) {
        Map<String, String> headers = new HashMap<>();
        for (String pair : call.query().getOrDefault("header", List.of())) {
            String[] sides = pair.split("=", 2);
            if (!pair.isBlank()) {
                headers.put(sides[0].strip(), sides.length == 1 ? "" : sides[1].strip());
            }
        }
        return new MessageQuery(
                call.query("text").map(text -> text.toLowerCase(Locale.ROOT)),
                headers,
                call.query("reason"),
                call.query("origin"));
    }

    static String reasonOf(Message message) {
        return message.deaths().isEmpty()
                ? ALIVE
                : message.deaths().get(0).reason().name().toLowerCase(Locale.ROOT);
    }

    static String originOf(Message message) {
        return message.deaths().isEmpty() ? "" : message.deaths().get(0).queue();
    }

    boolean isEmpty() {
        return text.isEmpty() && headers.isEmpty() && reason.isEmpty() && origin.isEmpty();
    }

    boolean matches(Delivery delivery) {
        Message message = delivery.message();
        return reason.map(reasonOf(message)::equals).orElse(true)
                && origin.map(originOf(message)::equals).orElse(true)
                && ((text.isEmpty() && headers.isEmpty()) || matchesContent(delivery));
    }

    private boolean matchesContent(Delivery delivery) {
        MessageMapper.Amqp091Message basic = MessageMapper.toAmqp091(delivery, Integer.MAX_VALUE);
        MessageContent content = new ContentHeader(basic.head()).content(basic.body());
        Map<String, Value> fields = new HashMap<>(
                BasicPropertiesTable.of(content, delivery.message().persistent()));
        fields.putAll(content.headers());
        Charset charset = TextEncoding.charsetOf(
                fields.getOrDefault("content_type", Value.of("")).show());
        return headers.entrySet().stream()
                        .allMatch(wanted -> Optional.ofNullable(fields.get(wanted.getKey()))
                                .filter(value -> wanted.getValue().isEmpty()
                                        || value.show().equals(wanted.getValue()))
                                .isPresent())
                && text.map(sought -> new String(basic.body(), charset)
                                .toLowerCase(Locale.ROOT)
                                .contains(sought))
                        .orElse(true);
    }
}
