package io.quayside.interop.security;

import static io.quayside.interop.fixtures.AwsClients.error;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.testsupport.RawAws;
import io.quayside.testsupport.TestIssuer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RolesTest {
    private static final String ARN = "arn:aws:iam::000000000000:role/";
    private static final String SERVICE_ACCOUNT = "system:serviceaccount:shop:orders";

    @AutoClose
    private TestIssuer issuer;

    @AutoClose
    private Server server;

    @AutoClose
    private AwsClients owner;

    @AutoClose
    private StsClient sts;

    private ManagementApiClient api;

    /** A program that knows nothing but what Kubernetes puts in its environment. */
    static final class Workload {
        private Workload() {}

        public static void main(String[] args) {
            try (SqsClient sqs = SqsClient.create()) {
                String url =
                        sqs.createQueue(request -> request.queueName("app-pod")).queueUrl();
                sqs.sendMessage(request -> request.queueUrl(url).messageBody("from the pod"));
            }
        }
    }

    @BeforeAll
    void start() throws Exception {
        issuer = new TestIssuer();
        server = QuaysideJar.startWith(Map.of("web-identity-issuers", issuer.url()));
        api = new ManagementApiClient(server.endpoints(), "guest", "guest");
        api.load("""
                {'users': [{'name': 'app'}], 'permissions': [{'user': 'app', 'vhost': '/', 'configure': '^app', 'write': '^app', 'read': '^app'}]}""");
        setRole("pods", "system:serviceaccount:shop:*", "");
        owner = new AwsClients(server.endpoints(), "guest");
        sts = owner.sts();
    }

    private void setRole(String name, String subject, String trustedUsers) throws Exception {
        api.must(
                "PUT",
                "roles/" + name,
                "{'user': 'app', 'trusted_users': [%s], 'trusted_web_identities': [{'issuer': '%s/', 'subject': '%s'}]}"
                        .formatted(trustedUsers, issuer.url(), subject));
    }

    private String podToken(String subject) {
        return issuer.sign(issuer.claims(subject).audience("sts.amazonaws.com"));
    }

    private static AwsSessionCredentials usable(Credentials given) {
        return AwsSessionCredentials.create(given.accessKeyId(), given.secretAccessKey(), given.sessionToken());
    }

    private AwsSessionCredentials assume(String role, String token) {
        return usable(sts.assumeRoleWithWebIdentity(request ->
                        request.roleArn(ARN + role).roleSessionName("pod-1").webIdentityToken(token))
                .credentials());
    }

    private String call(String service, AwsSessionCredentials credentials, String... fields) throws Exception {
        return new RawAws(service, credentials).post(owner.endpoint + "/", RawAws.form(fields));
    }

    @Test
    void anUnchangedSdkWorksFromATokenFile(@TempDir Path files) throws Exception {
        Path token = Files.writeString(files.resolve("token"), podToken(SERVICE_ACCOUNT) + "\n");
        ProcessBuilder pod = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.home=" + files,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Workload.class.getName())
                .redirectErrorStream(true);
        pod.environment().clear();
        pod.environment()
                .putAll(Map.of(
                        "AWS_ENDPOINT_URL",
                        owner.endpoint.toString(),
                        "AWS_REGION",
                        "eu-west-1",
                        "AWS_EC2_METADATA_DISABLED",
                        "true",
                        "AWS_ROLE_ARN",
                        ARN + "pods",
                        "AWS_WEB_IDENTITY_TOKEN_FILE",
                        token.toString()));
        Process process = pod.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        assertThat(owner.bodies(owner.urlOf("app-pod"))).containsExactly("from the pod");
        assertThat(api.json("audit?name=role.assumed").findValuesAsText("user")).contains(SERVICE_ACCOUNT);
    }

    @Test
    void aRoleSaysWhoMayAssumeIt() throws Exception {
        assertThat(error(() -> assume("pods", podToken("system:serviceaccount:other:orders"))))
                .startsWith("403 AccessDenied");
        assertThat(error(() -> assume("missing", podToken(SERVICE_ACCOUNT)))).startsWith("403 AccessDenied");
        assertThat(api.json("audit").toString()).contains("does not trust the caller", "has no such role");
        assertThat(error(() -> assume("pods", issuer.token(SERVICE_ACCOUNT))))
                .startsWith("403 AccessDenied")
                .contains("audience [quayside]");
        assertThat(error(() -> assume("pods", issuer.expiringIn(-1, issuer.claims(SERVICE_ACCOUNT)))))
                .startsWith("400 ExpiredTokenException");
        assertThat(error(() -> assume(
                        "pods",
                        issuer.sign(
                                issuer.claims(SERVICE_ACCOUNT).audience("sts.amazonaws.com"), TestIssuer.newKey()))))
                .startsWith("400 InvalidIdentityToken");
        assertThat(error(() ->
                        sts.assumeRole(request -> request.roleArn(ARN + "pods").roleSessionName("admin"))))
                .startsWith("403 AccessDenied");
    }

    @Test
    void credentialsEndWithTheRolesTrust() throws Exception {
        setRole("changing", SERVICE_ACCOUNT, "'guest'");
        AwsSessionCredentials ofPod = assume("changing", podToken(SERVICE_ACCOUNT));
        AwsSessionCredentials ofUser = usable(
                sts.assumeRole(request -> request.roleArn(ARN + "changing").roleSessionName("ci"))
                        .credentials());
        assertThat(call("sts", ofPod, "Action", "GetCallerIdentity"))
                .contains("arn:aws:sts::000000000000:assumed-role/changing/pod-1");
        assertThat(call("sqs", ofUser, "Action", "CreateQueue", "QueueName", "not-apps"))
                .startsWith("403");

        setRole("changing", "someone-else", "'guest'");
        assertThat(call("sqs", ofPod, "Action", "ListQueues")).startsWith("403").contains("no longer trusts");
        assertThat(call("sqs", ofUser, "Action", "ListQueues")).startsWith("200");

        api.must("DELETE", "roles/changing", "");
        assertThat(call("sqs", ofUser, "Action", "ListQueues")).startsWith("403");
    }

    @Test
    void aChainOfRolesLastsNoLongerThanItsFirstSession() throws Exception {
        setRole("chained", SERVICE_ACCOUNT, "'guest', 'app'");
        Credentials first = sts.assumeRole(request -> request.roleArn(ARN + "chained")
                        .roleSessionName("first")
                        .durationSeconds(900))
                .credentials();
        assertThat(call(
                        "sts",
                        usable(first),
                        "Action",
                        "AssumeRole",
                        "RoleArn",
                        ARN + "chained",
                        "RoleSessionName",
                        "second"))
                .contains("<Expiration>" + first.expiration() + "<");
    }

    @Test
    void anAccessPolicyCanNameTheRoleOrItsUser() throws Exception {
        String url = owner.createQueue("shared");
        AwsSessionCredentials pod = assume("pods", podToken(SERVICE_ACCOUNT));
        String[] send = {"Action", "SendMessage", "QueueUrl", url, "MessageBody", "m"};
        String allow = "{'Effect': 'Allow', 'Principal': {'AWS': '" + ARN + "pods'}, 'Action': 'sqs:SendMessage'}";
        assertThat(call("sqs", pod, send)).startsWith("403");

        owner.set(url, "Policy", "{'Statement': [" + allow + "]}");
        assertThat(call("sqs", pod, send)).startsWith("200");

        owner.set(
                url,
                "Policy",
                "{'Statement': [" + allow + "," + allow.replace("Allow", "Deny").replace("role/pods", "user/app")
                        + "]}");
        assertThat(call("sqs", pod, send)).contains("explicit deny");
    }

    @Test
    void whatCannotBeObeyedIsRefusedByName() throws Exception {
        setRole("strict", SERVICE_ACCOUNT, "'guest'");
        assertThat(error(() -> sts.assumeRole(request ->
                        request.roleArn(ARN + "strict").roleSessionName("ci").policy("{}"))))
                .contains("Policy is not supported");
        assertThat(error(() -> sts.assumeRole(request ->
                        request.roleArn(ARN + "strict").roleSessionName("ci").durationSeconds(3601))))
                .contains("DurationSeconds");
        assertThat(api.call("PUT", "roles/r", "{'user': 'nobody'}").body()).contains("there is no user 'nobody'");
        assertThat(api.call("PUT", "roles/r", "{'user': 'app', 'trusted_user': 'guest'}")
                        .body())
                .contains("trusted_users");
        assertThat(api.call(
                                "POST",
                                "definitions",
                                "{'roles': [{'name': 'r', 'user': 'app', 'trusted_web_identities': [{'issuer': 'https://other.example', 'subject': 's'}]}]}")
                        .body())
                .contains("--web-identity-issuers");
    }

    @Test
    void rolesTravelInDefinitions() throws Exception {
        setRole("exported", SERVICE_ACCOUNT, "'guest'");
        JsonNode role = api.json("roles/exported");
        String export = api.must("GET", "definitions", "");
        api.must("DELETE", "roles/exported", "");
        api.load(export);
        assertThat(api.json("roles/exported")).isEqualTo(role);
    }
}
