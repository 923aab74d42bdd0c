package io.quayside.admin.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.Broker;
import io.quayside.core.api.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Named JSON values of the whole server or cluster. Only the cluster's name and tags mean something to the server. */
public record GlobalParameters(Broker broker) {
    public static final String CLUSTER_NAME = "cluster_name";

    private static final String CLUSTER_TAGS = "cluster_tags";
    private static final String DEFAULT_CLUSTER_NAME = "quayside";

    public String clusterName() {
        return all().path(CLUSTER_NAME).asText(DEFAULT_CLUSTER_NAME);
    }

    public ObjectNode clusterTags() {
        return all().get(CLUSTER_TAGS) instanceof ObjectNode tags ? tags : JsonNodeFactory.instance.objectNode();
    }

    /** Each parameter as the API and a definitions file show it. */
    public List<ObjectNode> list() {
        return all().propertyStream()
                .map(each -> JsonNodeFactory.instance
                        .objectNode()
                        .put("name", each.getKey())
                        .<ObjectNode>set("value", each.getValue()))
                .toList();
    }

    /** Returns true if the parameter is new. */
    public boolean set(String name, JsonNode value) throws IOException {
        objection(name, value).ifPresent(why -> {
            throw new Refusal(Refusal.Reason.INVALID, describe(name) + ": " + why);
        });
        boolean isNew = !all().has(name);
        document().change(all -> all.set(name, value));
        return isNew;
    }

    static String describe(String name) {
        return "the global parameter '" + name + "'";
    }

    static Optional<String> objection(String name, JsonNode value) {
        if (name.startsWith("mqtt_")) {
            return Optional.of("it is not supported, as there is no MQTT");
        } else if (name.equals(CLUSTER_NAME)
                && (!value.isTextual() || value.asText().isEmpty())) {
            return Optional.of("the cluster's name must be a string that is not empty");
        }
        return name.equals(CLUSTER_TAGS) && !value.isObject()
                ? Optional.of("the cluster's tags must be an object")
                : Optional.empty();
    }

    public void clear(String name) throws IOException {
        document().change(all -> all.remove(name));
    }

    private ObjectNode all() {
        return document().read();
    }

    private JsonDocument document() {
        return new JsonDocument(broker, "global-parameters");
    }
}
