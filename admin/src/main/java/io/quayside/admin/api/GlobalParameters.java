package io.quayside.admin.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.Broker;
import java.io.IOException;
import java.util.List;

/** Named JSON values of the whole server or cluster. Only the cluster's name and tags mean something to the server. */
public record GlobalParameters(Broker broker) {
    public static final String CLUSTER_NAME = "cluster_name";

    private static final String CLUSTER_TAGS = "cluster_tags";
    private static final String DEFAULT_CLUSTER_NAME = "quayside";

    public String clusterName() {
        return all().path(CLUSTER_NAME).asText(DEFAULT_CLUSTER_NAME);
    }

    public ObjectNode clusterTags() {
        return all().get(CLUSTER_TAGS) instanceof ObjectNode tags ? tags : ApiResponse.object();
    }

    /** Each parameter as the API and a definitions file show it. */
    public List<ObjectNode> list() {
        return all().propertyStream()
                .map(each -> ApiResponse.object().put("name", each.getKey()).<ObjectNode>set("value", each.getValue()))
                .toList();
    }

    /** Returns true if the parameter is new. */
    public boolean set(String name, JsonNode value) throws IOException {
        if (name.startsWith("mqtt_")) {
            throw ApiException.badRequest("the global parameter '" + name + "' is not supported: there is no MQTT");
        } else if (name.equals(CLUSTER_NAME)
                && (!value.isTextual() || value.asText().isEmpty())) {
            throw ApiException.badRequest("the cluster's name must be a string that is not empty");
        } else if (name.equals(CLUSTER_TAGS) && !value.isObject()) {
            throw ApiException.badRequest("the cluster's tags must be an object");
        }
        boolean isNew = !all().has(name);
        document().change(all -> all.set(name, value));
        return isNew;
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
