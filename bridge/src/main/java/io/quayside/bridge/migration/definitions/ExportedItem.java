package io.quayside.bridge.migration.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.json.JsonFields;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One entry of exported definitions, such as a queue or a user. */
public record ExportedItem(Id id, JsonNode json) {
    /** The scope of the items that belong to no vhost. No vhost has an empty name. */
    public static final String SERVER = "";

    private static final int DIGEST_BYTES = 9;

    /** The lists of an export, with the fields that name an entry and those that say what it does. */
    public enum Kind {
        VHOST("vhosts", false, "name", ""),
        USER("users", false, "name", "password_hash tags limits"),
        GLOBAL_PARAMETER("global_parameters", false, "name", "value"),
        PERMISSION("permissions", true, "user", "configure write read"),
        TOPIC_PERMISSION("topic_permissions", true, "user exchange", "write read"),
        PARAMETER("parameters", true, "component name", "value"),
        POLICY("policies", true, "name", "pattern apply-to priority definition"),
        BRIDGE("bridges", true, "name", "from to"),
        EXCHANGE("exchanges", true, "name", "type durable arguments"),
        QUEUE("queues", true, "name", "durable arguments"),
        BINDING("bindings", true, "source destination_type destination routing_key arguments", "");

        private final String list;
        private final boolean isInVhost;
        private final String identity;
        private final String content;

        Kind(String list, boolean isInVhost, String identity, String content) {
            this.list = list;
            this.isInVhost = isInVhost;
            this.identity = identity;
            this.content = content;
        }

        public String list() {
            return list;
        }

        /** True if loading an entry never replaces an existing entry of the same name. */
        boolean isDeclaration() {
            return this == VHOST || this == EXCHANGE || this == QUEUE || this == BINDING;
        }
    }

    /** @param scope a vhost's name, or {@link #SERVER} */
    public record Id(Kind kind, String scope, List<String> key) {
        public static Id of(Kind kind, String scope, String name) {
            return new Id(kind, scope, List.of(name));
        }

        String digest() {
            return digestOf(kind + " "
                    + key.stream().map(part -> part.length() + ":" + part).toList());
        }

        /** Names the item in the words that an import of definitions uses. */
        @Override
        public String toString() {
            String what = switch (kind) {
                case VHOST, USER, POLICY, BRIDGE, EXCHANGE, QUEUE -> kind.name().toLowerCase(Locale.ROOT) + " '%s'";
                case GLOBAL_PARAMETER -> "the global parameter '%s'";
                case PERMISSION -> "the permissions of user '%s'";
                case TOPIC_PERMISSION -> "the permissions of user '%s' on exchange '%s'";
                case PARAMETER -> "the %s '%s'";
                case BINDING -> "the binding '%4$s' from exchange '%1$s' to %2$s '%3$s'";
            };
            return what.formatted(key.toArray()) + (kind.isInVhost ? " in vhost '" + scope + "'" : "");
        }
    }

    /** Returns the items in the export's order. */
    public static Map<Id, ExportedItem> allOf(JsonNode export) {
        Map<Id, ExportedItem> items = new LinkedHashMap<>();
        for (Kind kind : Kind.values()) {
            for (JsonNode json : export.path(kind.list)) {
                Id id = new Id(
                        kind, kind.isInVhost ? json.path("vhost").asText() : SERVER, fields(json, kind.identity));
                items.put(id, new ExportedItem(id, json));
            }
        }
        return items;
    }

    /** A digest that changes exactly when the entry's meaning does. */
    String digest() {
        return digestOf(fields(json, id.kind().content).toString());
    }

    /**
     * The queues and exchanges that the entry cannot work without: for a binding, its source and then its destination.
     */
    public Stream<Id> ends() {
        if (id.kind() == Kind.BINDING) {
            Kind destination = json.path("destination_type").asText().equals("queue") ? Kind.QUEUE : Kind.EXCHANGE;
            return Stream.of(
                    Id.of(Kind.EXCHANGE, id.scope(), json.path("source").asText()),
                    Id.of(destination, id.scope(), json.path("destination").asText()));
        }
        return Stream.of(json.path("from"), json.path("to"))
                .filter(end -> id.kind() == Kind.BRIDGE && end.has("vhost") && end.has("queue"))
                .map(end -> Id.of(
                        Kind.QUEUE,
                        end.path("vhost").asText(),
                        end.path("queue").asText()));
    }

    private static List<String> fields(JsonNode json, String names) {
        return Stream.of(names.split(" ", -1))
                .map(name -> name.equals("tags")
                        ? new TreeSet<>(JsonFields.of(json).words(name)).toString()
                        : json.path(name).isTextual() ? json.path(name).asText() : canonical(json.path(name)))
                .toList();
    }

    /**
     * A form that is the same whichever broker wrote the value: fields are sorted, numbers have one form, and a missing
     * value equals an empty table.
     */
    private static String canonical(JsonNode value) {
        if (value.isNumber()) {
            return value.decimalValue().stripTrailingZeros().toString();
        } else if (value.isValueNode()) {
            return value.toString();
        } else if (value.isArray() && !value.isEmpty()) {
            return value.valueStream().map(ExportedItem::canonical).toList().toString();
        }
        Map<String, String> sorted = new TreeMap<>();
        value.properties().forEach(field -> sorted.put(field.getKey(), canonical(field.getValue())));
        return sorted.toString();
    }

    private static String digestOf(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
            return Base64.getEncoder().encodeToString(Arrays.copyOf(digest, DIGEST_BYTES));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
