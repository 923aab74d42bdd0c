package io.quayside.admin.definitions;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Role;
import io.quayside.identity.oauth.IssuerSettings;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.mapping.json.JsonFields;
import java.util.Optional;
import java.util.regex.Pattern;

/** A role, as the API and a definitions file have it. */
public final class RoleJson {
    private static final Pattern NAME = Pattern.compile("[\\w+=,.@-]{1,64}");

    /** What Kubernetes on AWS and GitHub's actions put in their tokens. */
    private static final String DEFAULT_AUDIENCE = "sts.amazonaws.com";

    private RoleJson() {}

    /** Refuses an unknown field, because a misspelt one could leave a role more trusting than was meant. */
    public static Role read(String name, JsonFields json) {
        if (!NAME.matcher(name).matches()) {
            throw json.invalid("a role's name must be 1 to 64 letters, digits or characters of _+=,.@-");
        }
        json.ignore("name", "arn");
        Role role = new Role(
                name,
                json.name("user"),
                json.optionalText("vhost").orElse(Catalog.DEFAULT_VHOST),
                json.texts("trusted_users"),
                json.objects("trusted_web_identities").stream()
                        .map(RoleJson::webIdentity)
                        .toList(),
                json.number("max_session_seconds", 3600, 900, 43_200));
        json.refuseUnread();
        return role;
    }

    private static Role.WebIdentity webIdentity(JsonFields json) {
        Role.WebIdentity identity = new Role.WebIdentity(
                IssuerSettings.canonical(json.name("issuer")),
                json.has("audience") ? json.name("audience") : DEFAULT_AUDIENCE,
                json.name("subject"));
        json.refuseUnread();
        return identity;
    }

    /** Why this server could never let in someone whom the role trusts, if that is so. */
    public static Optional<String> objection(Role role, WebIdentityTokens issuers) {
        return role.trustedIdentities().stream()
                .map(Role.WebIdentity::issuer)
                .filter(issuer -> !issuers.hasIssuer(issuer))
                .findFirst()
                .map(issuer -> "role '" + role.name() + "': the issuer " + issuer
                        + " is not among the server's --web-identity-issuers");
    }

    public static ObjectNode write(Role role, Catalog catalog) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("name", role.name())
                .put(
                        "arn",
                        "arn:aws:iam::" + DefinitionsExport.accountId(catalog, role.vhost()) + ":role/" + role.name())
                .put("user", role.user())
                .put("vhost", role.vhost())
                .put("max_session_seconds", role.maxSessionSeconds());
        role.trustedUsers().forEach(json.putArray("trusted_users")::add);
        ArrayNode identities = json.putArray("trusted_web_identities");
        role.trustedIdentities()
                .forEach(trusted -> identities
                        .addObject()
                        .put("issuer", trusted.issuer())
                        .put("audience", trusted.audience())
                        .put("subject", trusted.subject()));
        return json;
    }
}
