package io.quayside.mapping;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.MessageReader.Filter;
import io.quayside.core.message.MessageReader.Property;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.BasicPropertiesTable;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp10.FilterView;
import io.quayside.mapping.amqp10.JmsView;
import io.quayside.mapping.amqp10.SectionScan;
import io.quayside.mapping.content.DeathHeaders;
import io.quayside.mapping.content.Decimals;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.content.TextEncoding;
import io.quayside.mapping.sns.FilterEvaluator;
import io.quayside.mapping.sqs.FilterableAttributes;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsReader;
import io.quayside.mapping.sqs.SystemAttributes;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives the core the parts of a message that it routes, filters, groups and deduplicates by. */
final class MappingMessageReader implements MessageReader {
    /** A trace nests the original headers one level deeper, and the result must still be readable. */
    private static final int TRACED_LEVELS = 20;

    @Override
    public Map<String, Value> headers(Message message) {
        return MessageMapper.headers(message);
    }

    @Override
    public Map<String, Value> selectable(Message message) {
        Map<String, Value> view = switch (message.format()) {
            case AMQP_1_0 -> JmsView.of(message);
            case AMQP_0_9_1 -> JmsView.of(message, MessageMapper.content(message));
            case SQS -> withNumbers(JmsView.of(message, SqsReader.withoutBody(message)), message);
        };
        view.putAll(DeathHeaders.summary(message.deaths()));
        return view;
    }

    /**
     * A consumer gets the Number 1.50 as a string, to keep its digits. A selector must see it as the number that was
     * meant.
     */
    private static Map<String, Value> withNumbers(Map<String, Value> view, Message message) {
        FilterableAttributes.of(message).forEach((name, attribute) -> {
            if (attribute.baseType().equals("Number") && view.get(name) instanceof Value.Text digits) {
                Decimals.parse(digits.value()).ifPresent(number -> view.put(name, new Value.Decimal(number)));
            }
        });
        return view;
    }

    @Override
    public Map<String, Value> filterable(Message message) {
        return switch (message.format()) {
            case AMQP_1_0 -> FilterView.of(message);
            case AMQP_0_9_1 -> FilterView.of(message, MessageMapper.content(message));
            case SQS -> FilterView.of(message, SqsReader.withoutBody(message));
        };
    }

    @Override
    public @Nullable Value property(Message message, Property property) {
        return MessageMapper.content(message)
                .fields()
                .get(
                        switch (property) {
                            case CORRELATION_ID -> MessageField.CORRELATION_ID;
                            case MESSAGE_ID -> MessageField.MESSAGE_ID;
                            case TIMESTAMP -> MessageField.TIMESTAMP;
                        });
    }

    @Override
    public Message traced(Message message, Route route, Map<String, Value> headers) {
        MessageContent original = MessageMapper.content(message);
        Map<String, Value> all = new LinkedHashMap<>(headers);
        all.put(
                "properties",
                cutBelow(TRACED_LEVELS, new Value.Table(BasicPropertiesTable.of(original, message.persistent()))));
        byte[] head = ContentHeader.encode(
                new MessageContent(original.body(), false, new EnumMap<>(MessageField.class), all), false);
        return Message.arriving(
                message.arrivedAt(), MessageFormat.AMQP_0_9_1, false, 0, Message.NO_TTL, route, head, original.body());
    }

    @Override
    public Message event(long time, Route route, Map<String, Value> headers) {
        Map<MessageField, Value> fields = new EnumMap<>(Map.of(MessageField.TIMESTAMP, new Value.Timestamp(time)));
        byte[] body = {};
        byte[] head = ContentHeader.encode(new MessageContent(body, false, fields, headers), true);
        return Message.arriving(time, MessageFormat.AMQP_0_9_1, true, 0, Message.NO_TTL, route, head, body);
    }

    private static Value cutBelow(int levels, Value value) {
        if (levels == 0 && (value instanceof Value.Table || value instanceof Value.Array)) {
            return Value.of("(nested too deep to trace)");
        } else if (value instanceof Value.Table table) {
            Map<String, Value> fields = new LinkedHashMap<>(table.fields());
            fields.replaceAll((name, field) -> cutBelow(levels - 1, field));
            return new Value.Table(fields);
        }
        return value instanceof Value.Array array
                ? new Value.Array(array.values().stream()
                        .map(item -> cutBelow(levels - 1, item))
                        .toList())
                : value;
    }

    @Override
    public boolean statesPriority(Message message) {
        return switch (message.format()) {
            case AMQP_0_9_1 -> ContentHeader.hasPriority(message.head());
            case AMQP_1_0 -> true;
            case SQS -> message.priority() != 0;
        };
    }

    /** Only a FIFO topic takes a deduplication id, and it gives one to each message that states none. */
    @Override
    public boolean isSequenced(Message message) {
        return message.format() == MessageFormat.SQS
                && SystemAttributes.of(message).deduplicationId() != null;
    }

    @Override
    public @Nullable String group(Message message) {
        return switch (message.format()) {
            case SQS -> SystemAttributes.of(message).groupId();
            case AMQP_0_9_1 -> id(message, MessageContent.GROUP_ID);
            case AMQP_1_0 ->
                SectionScan.mayHaveGroup(message) || !message.annotations().isEmpty()
                        ? id(message, MessageContent.GROUP_ID)
                        : null;
        };
    }

    @Override
    public @Nullable String deduplicationId(Message message, boolean byContent) {
        String stated = message.format() == MessageFormat.SQS
                ? SystemAttributes.of(message).deduplicationId()
                : id(message, MessageContent.DEDUPLICATION_ID);
        return stated == null && byContent ? SystemAttributes.contentId(body(message)) : stated;
    }

    @Override
    public Function<Message, Set<Filter>> compile(Set<Filter> filters) {
        FilterEvaluator compiled = new FilterEvaluator(filters);
        return message -> compiled.passedBy(() -> attributes(message), () -> body(message));
    }

    /** Reads an id header as text. AMQP producers may send a number, or text as bytes. */
    private @Nullable String id(Message message, String header) {
        Value value = headers(message).get(header);
        Value typed = value instanceof Value.Binary bytes ? TextEncoding.textOrBinary(bytes.value()) : value;
        return typed == null || typed instanceof Value.Null || typed.show().isEmpty() ? null : typed.show();
    }

    private static Map<String, SqsAttribute> attributes(Message message) {
        return message.format() == MessageFormat.SQS
                ? FilterableAttributes.of(message)
                : FilterableAttributes.of(MessageMapper.content(message), message.route());
    }

    private static byte[] body(Message message) {
        return message.format() == MessageFormat.AMQP_1_0
                ? MessageMapper.content(message).body()
                : message.body();
    }
}
