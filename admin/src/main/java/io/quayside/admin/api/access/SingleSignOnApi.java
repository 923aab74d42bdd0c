package io.quayside.admin.api.access;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.Protocol;
import io.quayside.identity.oauth.CodeFlow;
import io.quayside.identity.oauth.OAuthSettings;
import io.quayside.identity.provider.ProviderHealth;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The console's login at an OAuth 2 issuer, and the state of the server's identity providers. */
public record SingleSignOnApi(Broker broker, ServerInfo server) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/auth", ApiRole.MANAGEMENT, call -> describeOAuth());
        routes.add(
                "GET /api/identity-providers",
                ApiRole.MONITORING,
                call -> ListResponses.of(
                        call, server.identity().health().stream().map(SingleSignOnApi::json)));
        // This route never waits for the issuer, because local users' login form waits for it.
        routes.add(
                "GET /oauth",
                ApiRole.ANYONE,
                call -> ApiResponse.json(
                        Map.of("enabled", server.identity().codeFlow().isPresent())));
        routes.add("GET /oauth/client", ApiRole.ANYONE, call -> describeClient());
        routes.add("POST /oauth/token", ApiRole.LOGGING_IN, this::requestTokens);
    }

    private ApiResponse describeOAuth() {
        Optional<OAuthSettings> oauth = server.identity().oauth();
        ObjectNode json = ApiResponse.object().put("oauth_enabled", oauth.isPresent());
        oauth.ifPresent(settings ->
                json.put("oauth_provider_url", settings.issuer().name()).put("oauth_resource_id", settings.audience()));
        return ApiResponse.json(json);
    }

    private static ObjectNode json(ProviderHealth.Report provider) {
        return ApiResponse.object()
                .put("kind", provider.kind())
                .put("url", provider.url())
                .put("state", provider.state().name().toLowerCase(Locale.ROOT))
                .put("problem", provider.problem());
    }

    private ApiResponse describeClient() throws IOException {
        CodeFlow flow = codeFlow();
        CodeFlow.BrowserEndpoints endpoints = flow.browserEndpoints();
        return ApiResponse.json(ApiResponse.object()
                .put("client_id", flow.client().id())
                .put("scope", flow.client().scopes())
                .put("audience", flow.audience())
                .put("authorization_endpoint", endpoints.login().toString())
                .put("end_session_endpoint", Objects.toString(endpoints.logout(), null)));
    }

    private ApiResponse requestTokens(ApiRequest call) throws IOException {
        JsonFields grant = JsonFields.ofRequest(call.body());
        try {
            CodeFlow.IssuedTokens tokens = grant.has("refresh_token")
                    ? codeFlow().refresh(grant.text("refresh_token"))
                    : codeFlow().redeem(grant.text("code"), grant.text("code_verifier"), grant.text("redirect_uri"));
            return ApiResponse.json(ApiResponse.object()
                    .put("access_token", tokens.access())
                    .put("refresh_token", tokens.refresh())
                    .put("id_token", tokens.id()));
        } catch (LoginRefusedException refusal) {
            broker.audit()
                    .recordRefusedLogin(Actor.of("", call.source().client(), Protocol.MANAGEMENT), refusal.reason());
            throw ApiException.notAuthorised("Log in again: " + refusal.reason());
        }
    }

    private CodeFlow codeFlow() {
        return server.identity()
                .codeFlow()
                .orElseThrow(() -> ApiException.notFound("the server has no --oauth-client-id"));
    }
}
