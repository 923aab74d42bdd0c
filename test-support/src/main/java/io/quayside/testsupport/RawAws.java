package io.quayside.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/** Requests that no SDK would make, signed by the SDK's signer. An answer is its status and its body. */
public record RawAws(String service, AwsCredentialsIdentity credentials) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** @param key the access key, and its secret too */
    public RawAws(String service, String key) {
        this(service, AwsCredentialsIdentity.create(key, key));
    }

    public static String form(String... namesAndValues) {
        return IntStream.range(0, namesAndValues.length / 2)
                .mapToObj(i -> namesAndValues[2 * i] + "=" + URLEncoder.encode(namesAndValues[2 * i + 1], UTF_8))
                .collect(Collectors.joining("&"));
    }

    public String post(String url, String form) throws Exception {
        return send(sign(request(SdkHttpMethod.POST, url), form, signing -> {}), form);
    }

    public String get(String url) throws Exception {
        return send(sign(request(SdkHttpMethod.GET, url), "", signing -> {}), "");
    }

    public String json(String url, String action, String body) throws Exception {
        return send(signJson(url, action, body), body);
    }

    public SdkHttpRequest signJson(String url, String action, String body) {
        return sign(
                request(SdkHttpMethod.POST, url).putHeader("X-Amz-Target", "AmazonSQS." + action), body, signing -> {});
    }

    /** A URL that is good for a minute. */
    public String presign(String url, Duration ago) {
        return sign(
                        request(SdkHttpMethod.GET, url),
                        "",
                        signing -> signing.putProperty(
                                        AwsV4HttpSigner.AUTH_LOCATION, AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                                .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, Duration.ofMinutes(1))
                                .putProperty(
                                        AwsV4HttpSigner.SIGNING_CLOCK, Clock.offset(Clock.systemUTC(), ago.negated())))
                .getUri()
                .toString();
    }

    public static String open(String url) throws Exception {
        return send(request(SdkHttpMethod.GET, url).build(), "");
    }

    private static SdkHttpRequest.Builder request(SdkHttpMethod method, String url) {
        return SdkHttpRequest.builder().method(method).uri(URI.create(url));
    }

    private SdkHttpRequest sign(
            SdkHttpRequest.Builder request, String body, Consumer<SignRequest.Builder<AwsCredentialsIdentity>> more) {
        SignRequest.Builder<AwsCredentialsIdentity> signing = SignRequest.builder(credentials)
                .request(request.build())
                .payload(ContentStreamProvider.fromUtf8String(body))
                .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                .putProperty(AwsV4HttpSigner.REGION_NAME, "us-east-1");
        more.accept(signing);
        return AwsV4HttpSigner.create().sign(signing.build()).request();
    }

    private static String send(SdkHttpRequest signed, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(signed.getUri())
                .method(signed.method().name(), HttpRequest.BodyPublishers.ofString(body));
        signed.forEachHeader((name, values) ->
                values.stream().filter(any -> !name.equals("Host")).forEach(value -> request.header(name, value)));
        HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
        return response.statusCode() + " " + response.body();
    }
}
