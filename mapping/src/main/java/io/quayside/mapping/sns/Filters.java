package io.quayside.mapping.sns;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.message.MessageReader.Filter;
import io.quayside.mapping.content.Decimals;
import io.quayside.mapping.content.PlainJson;
import io.quayside.mapping.sqs.Attribute;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A topic's filter policies, compiled together, so that a message is read once however many there are. */
public final class Filters {
    private final Matching<Filter> onAttributes = new Matching<>();
    private final Matching<Filter> onBody = new Matching<>();

    /** Each must have been {@link FilterPolicy#checked}. */
    public Filters(Set<Filter> filters) {
        filters.forEach(
                filter -> (filter.onBody() ? onBody : onAttributes).add(filter, PlainJson.parse(filter.policy())));
    }

    /** As in SNS, no attributes at all pass no filter on attributes, and a body that is no JSON object none on bodies. */
    public Set<Filter> passedBy(Supplier<Map<String, Attribute>> attributes, Supplier<byte[]> body) {
        Set<Filter> passed = new HashSet<>();
        if (!onAttributes.isEmpty()) {
            ObjectNode event = JsonNodeFactory.instance.objectNode();
            Map<String, Attribute> all = attributes.get();
            all.forEach((name, attribute) -> value(attribute).ifPresent(value -> event.set(name, value)));
            passed.addAll(all.isEmpty() ? List.of() : onAttributes.passedBy(event));
        }
        if (!onBody.isEmpty() && PlainJson.tryParse(body.get()) instanceof ObjectNode event) {
            passed.addAll(onBody.passedBy(event));
        }
        return passed;
    }

    /** SNS compares no binary attribute. */
    private static Optional<JsonNode> value(Attribute attribute) {
        String text = attribute.text();
        if (text == null) {
            return Optional.empty();
        } else if (attribute.baseType().equals("Number")) {
            return Decimals.parse(text).map(JsonNodeFactory.instance::numberNode);
        } else if (attribute.dataType().equals(Attribute.STRING_ARRAY)) {
            return Optional.of(PlainJson.tryParse(attribute.bytes())).filter(JsonNode::isArray);
        }
        return Optional.of(JsonNodeFactory.instance.textNode(text));
    }
}
