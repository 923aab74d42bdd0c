package io.quayside.identity.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.access.LoginRefusedException;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The server's part in the console's login by authorization code with PKCE. The server redeems the code, so the issuer
 * needs no CORS, and a client secret never reaches the browser. Each method may block.
 */
public record CodeFlow(OidcIssuer issuer, OAuthSettings.ConsoleClient client, String audience) {
    private static final String END_SESSION = "end_session_endpoint";

    /** @param logout null if the issuer cannot end its session */
    public record BrowserEndpoints(URI login, @Nullable URI logout) {}

    /** An absent token is null. */
    public record IssuedTokens(
            String access,
            @Nullable String refresh,
            @Nullable String id) {}

    public BrowserEndpoints browserEndpoints() throws IOException {
        IssuerMetadata metadata = metadata();
        return new BrowserEndpoints(
                metadata.endpoint("authorization_endpoint"),
                metadata.has(END_SESSION) ? metadata.endpoint(END_SESSION) : null);
    }

    /** @throws LoginRefusedException if the issuer refuses */
    public IssuedTokens redeem(String code, String verifier, String redirectUri) throws IOException {
        return request(Map.of(
                "grant_type",
                "authorization_code",
                "code",
                code,
                "code_verifier",
                verifier,
                "redirect_uri",
                redirectUri));
    }

    /** @throws LoginRefusedException if the issuer refuses */
    public IssuedTokens refresh(String refreshToken) throws IOException {
        return request(Map.of("grant_type", "refresh_token", "refresh_token", refreshToken));
    }

    private IssuedTokens request(Map<String, String> grant) throws IOException {
        String form = grant.entrySet().stream()
                .map(field -> field.getKey() + "=" + encode(field.getValue()))
                .collect(Collectors.joining("&", "client_id=" + encode(client.id()) + "&", ""));
        HttpRequest.Builder request = HttpRequest.newBuilder(metadata().endpoint("token_endpoint"))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form));
        String secret = client.secret();
        if (secret != null) {
            String login = encode(client.id()) + ":" + encode(secret);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        IssuerHttp.Answer answer = issuer.http.send(request);
        JsonNode json = answer.json();
        if (json.path("access_token").isTextual()) {
            return new IssuedTokens(
                    json.path("access_token").asText(),
                    json.path("refresh_token").textValue(),
                    json.path("id_token").textValue());
        } else if (answer.status() >= 500 || !json.has("error")) {
            throw new IOException("the issuer answers " + answer.status() + ", with no token");
        }
        // The error's description is left out, because some issuers quote the code or the token in it.
        throw new LoginRefusedException(
                LoginRefusedException.Kind.INVALID_TOKEN,
                "",
                "the issuer answers " + json.path("error").asText());
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private IssuerMetadata metadata() throws IOException {
        try {
            return issuer.metadata.get("", false).join();
        } catch (CompletionException e) {
            throw new IOException(LoginRefusedException.from(e).reason(), e);
        }
    }
}
