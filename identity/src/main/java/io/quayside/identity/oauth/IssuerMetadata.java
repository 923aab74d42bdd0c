package io.quayside.identity.oauth;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.jwk.JWKSet;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;

/** What an issuer publishes: its discovery document, and the keys with which it signs. */
record IssuerMetadata(JsonNode discovery, JWKSet keys) {
    static IssuerMetadata fetch(IssuerHttp http, String issuer) throws IOException {
        JsonNode discovery = http.get(URI.create(issuer + "/.well-known/openid-configuration"));
        String stated = discovery.path("issuer").asText();
        if (!IssuerSettings.canonical(stated).equals(issuer)) {
            throw new IOException("its discovery document names another issuer, '" + stated + "'");
        }
        URI keys = endpoint(discovery, "jwks_uri");
        try {
            return new IssuerMetadata(discovery, JWKSet.parse(http.get(keys).toString()));
        } catch (ParseException | RuntimeException e) {
            // Nimbus throws unchecked exceptions too for some malformed keys.
            throw new IOException(keys + " is not a set of keys: " + e.getMessage(), e);
        }
    }

    boolean has(String endpoint) {
        return discovery.hasNonNull(endpoint);
    }

    URI endpoint(String name) throws IOException {
        return endpoint(discovery, name);
    }

    private static URI endpoint(JsonNode discovery, String name) throws IOException {
        try {
            return IssuerSettings.requireSafe(URI.create(discovery.path(name).asText()));
        } catch (IllegalArgumentException e) {
            throw new IOException("its discovery document has no https URL as " + name, e);
        }
    }
}
