package io.quayside.bridge.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.Refusal;
import io.quayside.mapping.json.JsonFields;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The shovel that a bridge was made from.
 *
 * @param value the settings as they were given, with their secrets. Tools compare them with what they sent
 */
public record Shovel(BridgeSpec.Id id, ObjectNode value) {
    /** The setting of a bridge that holds {@link #value}. */
    static final String SETTING = "shovel";

    private static final List<String> URI_SETTINGS = List.of("src-uri", "dest-uri");
    private static final Pattern LOGIN = Pattern.compile("(?<=://).*@", Pattern.DOTALL);

    /** Empty if the bridge was not defined as a shovel, or has been edited since and so no longer matches it. */
    public static Optional<Shovel> of(BridgeSpec bridge) {
        if (!(bridge.json().get(SETTING) instanceof ObjectNode value)) {
            return Optional.empty();
        }
        try {
            return ShovelJson.read(bridge.id(), JsonFields.of(value)).job().equals(bridge.job())
                    ? Optional.of(new Shovel(bridge.id(), value.deepCopy()))
                    : Optional.empty();
        } catch (Refusal editedByHand) {
            return Optional.empty();
        }
    }

    public ObjectNode valueWithoutLogins() {
        ObjectNode shown = value.deepCopy();
        for (String setting : URI_SETTINGS) {
            JsonNode uris = value.path(setting);
            if (uris.isArray()) {
                uris.valueStream().map(Shovel::withoutLogin).forEach(shown.putArray(setting)::add);
            } else {
                shown.put(setting, withoutLogin(uris));
            }
        }
        return shown;
    }

    private static String withoutLogin(JsonNode uri) {
        return LOGIN.matcher(uri.asText()).replaceFirst("");
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
