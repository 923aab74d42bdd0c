package io.quayside.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.quayside.core.binary.Digests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An OpenID Connect issuer on loopback. Its login page lets in one user, unasked. */
public final class TestIssuer implements AutoCloseable {
    public static final String AUDIENCE = "quayside";

    private final HttpServer http;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Map<String, String> challengesByCode = new ConcurrentHashMap<>();
    private volatile RSAKey key = newKey();
    private volatile CountDownLatch stall = new CountDownLatch(0);
    private volatile boolean isDown;
    private volatile Supplier<String> loginToken = () -> token("visitor");

    public TestIssuer() throws IOException {
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        http.setExecutor(threads);
        http.createContext("/", this::serve);
        http.start();
    }

    public static RSAKey newKey() {
        try {
            return new RSAKeyGenerator(2048).keyID("key" + System.nanoTime()).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    public String url() {
        return "http://127.0.0.1:" + http.getAddress().getPort() + "/realm";
    }

    public RSAKey key() {
        return key;
    }

    /** Also withdraws the earlier key. */
    public void rotateKey() {
        key = newKey();
    }

    public void setDown(boolean down) {
        isDown = down;
    }

    /** Answers nothing until the returned task is run. */
    public Runnable stall() {
        stall = new CountDownLatch(1);
        return stall::countDown;
    }

    /** Makes the access tokens of the code flow. */
    public void setLoginToken(Supplier<String> maker) {
        loginToken = maker;
    }

    /** The last segment of each request's path, or the type of the grant that it asked for. */
    public List<String> requests() {
        return List.copyOf(requests);
    }

    /** @param scopes without their prefix */
    public JWTClaimsSet.Builder claims(String user, String... scopes) {
        return new JWTClaimsSet.Builder()
                .issuer(url())
                .subject(user)
                .audience(AUDIENCE)
                .claim("exp", Instant.now().plusSeconds(3600).getEpochSecond())
                .claim(
                        "scope",
                        Stream.of(scopes).map(scope -> AUDIENCE + "." + scope).collect(Collectors.joining(" ")));
    }

    public String token(String user, String... scopes) {
        return sign(claims(user, scopes));
    }

    /** @param seconds the life of the token, or how long ago it expired if negative */
    public String expiringIn(long seconds, JWTClaimsSet.Builder claims) {
        return sign(claims.claim("exp", Instant.now().getEpochSecond() + seconds));
    }

    public String sign(JWTClaimsSet.Builder claims) {
        return sign(claims, key);
    }

    /** The token names the issuer's key, whichever key signs it. */
    public String sign(JWTClaimsSet.Builder claims, RSAKey signer) {
        SignedJWT jwt = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(), claims.build());
        try {
            jwt.sign(new RSASSASigner(signer));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return jwt.serialize();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            String endpoint = path.substring(path.lastIndexOf('/') + 1);
            Map<String, String> fields = fields(requireNonNullElse(
                    exchange.getRequestURI().getRawQuery(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            requests.add(fields.getOrDefault("grant_type", endpoint));
            stall.await();
            switch (isDown ? "" : endpoint) {
                case "openid-configuration" ->
                    answer(
                            exchange,
                            200,
                            "{'issuer':'%s','jwks_uri':'%<s/keys','authorization_endpoint':'%<s/login','token_endpoint':'%<s/token','end_session_endpoint':'%<s/logout'}"
                                    .formatted(url()));
                case "keys" -> answer(exchange, 200, new JWKSet(key).toString());
                case "login" -> logIn(exchange, fields);
                case "logout" -> redirect(exchange, fields.getOrDefault("post_logout_redirect_uri", ""));
                case "token" -> issue(exchange, fields);
                default -> answer(exchange, 503, "");
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void logIn(HttpExchange exchange, Map<String, String> fields) throws IOException {
        String code = UUID.randomUUID().toString();
        challengesByCode.put(code, fields.get("code_challenge_method") + fields.get("code_challenge"));
        redirect(exchange, fields.get("redirect_uri") + "?code=" + code + "&state=" + fields.get("state"));
    }

    private void issue(HttpExchange exchange, Map<String, String> fields) throws IOException {
        byte[] verifier = fields.getOrDefault("code_verifier", "").getBytes(UTF_8);
        String challenge = "S256" + Base64URL.encode(Digests.start("SHA-256").digest(verifier));
        if (challengesByCode.remove(fields.getOrDefault("code", ""), challenge)
                || "again".equals(fields.get("refresh_token"))
                || "client_credentials".equals(fields.get("grant_type"))) {
            answer(
                    exchange,
                    200,
                    "{'access_token':'%s','refresh_token':'again','expires_in':2}".formatted(loginToken.get()));
        } else {
            answer(exchange, 400, "{'error':'invalid_grant'}");
        }
    }

    private static Map<String, String> fields(String form) {
        return Stream.of(form.split("&", -1))
                .map(field -> field.split("=", 2))
                .filter(field -> field.length == 2)
                .collect(Collectors.toMap(field -> field[0], field -> URLDecoder.decode(field[1], UTF_8)));
    }

    private static void redirect(HttpExchange exchange, String url) throws IOException {
        exchange.getResponseHeaders().set("Location", url);
        exchange.sendResponseHeaders(302, -1);
    }

    private static void answer(HttpExchange exchange, int status, String json) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(json.replace('\'', '"').getBytes(UTF_8));
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }
}
