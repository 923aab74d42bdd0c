package io.quayside.interop.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.admin.ManagementRoutes;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.OpenLdap;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.testsupport.RawAmqp;
import io.quayside.testsupport.RawAws;
import io.quayside.testsupport.TestIssuer;
import jakarta.jms.JMSContext;
import java.lang.reflect.Field;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Every operation of every protocol, with no valid login, from another vhost, and with no permission, by every kind of
 * user. The lists are the server's own where it has them. */
class AuthorizationOfEveryOperationTest {
    private static final String VHOST = "guarded";

    /** Has every permission, in another vhost. */
    private static final String OUTSIDER = "outsider";

    /** May log in to the vhost, and do nothing there. */
    private static final String POWERLESS = "powerless";

    private static final String OWNER = "owner";

    /** These show names and settings, which anyone who is let into a vhost may see. */
    private static final Pattern LOOKS = Pattern.compile("(List|Get).*");

    /** These name no account, and so are about the caller's own. */
    private static final Set<String> AT_HOME =
            Set.of("CreateQueue", "ListQueues", "CreateTopic", "ListTopics", "ListSubscriptions");

    private static final String OUTSIDERS_SCOPES = "tag:policymaker configure:other/* write:other/*/* read:other/*/*";
    private static final String POWERLESS_SCOPES =
            "tag:policymaker configure:guarded/no write:guarded/no/* read:guarded/no/*";

    private static TestIssuer issuer;

    /** Null where slapd is not installed. */
    private static OpenLdap directory;

    private static Server server;
    private static ManagementApiClient admin;
    private static Map<String, String> parameters;
    private static final Map<String, AwsSessionCredentials> ROLES = new HashMap<>();

    @BeforeAll
    static void start() throws Exception {
        issuer = new TestIssuer();

        Map<String, String> options =
                new HashMap<>(Map.of("oauth-issuer", issuer.url(), "oauth-audience", TestIssuer.AUDIENCE));
        if (OpenLdap.isInstalled()) {
            directory = new OpenLdap();
            options.putAll(directory.options());
            options.putAll(Map.of(
                    "ldap-url",
                    directory.url("ldaps"),
                    "ldap-groups",
                    "admins=" + OUTSIDERS_SCOPES + ",readers=" + POWERLESS_SCOPES));
        }
        server = QuaysideJar.startWith(options);
        admin = new ManagementApiClient(server.endpoints(), "guest", "guest");
        admin.must("PUT", "vhosts/" + VHOST, "");
        admin.must("PUT", "vhosts/other", "");
        addUser(OWNER, VHOST, ".*");
        addUser(OUTSIDER, "other", ".*");
        addUser(POWERLESS, VHOST, "");
        for (String role : List.of(OWNER, OUTSIDER, POWERLESS)) {
            ROLES.put(role, assume(role));
        }
        // Once the right password is known, a wrong one is refused without the slow hash.
        new ManagementApiClient(server.endpoints(), OWNER, "p").json("whoami");
        try (AwsClients aws = new AwsClients(server.endpoints(), OWNER)) {
            String url = aws.createQueue("q");
            String topic = aws.createTopic("t");
            String dead = aws.arnOf(aws.createQueue("dead"));
            aws.set(url, "RedrivePolicy", "{'deadLetterTargetArn':'" + dead + "','maxReceiveCount':99}");
            String id = aws.send(url, "secret");
            String receipt = aws.receive(url, 0).get(0).receiptHandle();
            aws.sqs.addPermission(request -> request.queueUrl(url)
                    .label("old")
                    .awsAccountIds("999999999999")
                    .actions("SendMessage"));
            aws.sns.addPermission(request -> request.topicArn(topic)
                    .label("old")
                    .awsAccountIds("999999999999")
                    .actionNames("Publish"));
            String task = aws.sqs
                    .startMessageMoveTask(request -> request.sourceArn(dead))
                    .taskHandle();
            parameters = AwsClients.pairs(
                    "QueueUrl",
                    url,
                    "QueueName",
                    "q",
                    "QueueOwnerAWSAccountId",
                    topic.split(":", -1)[4],
                    "Name",
                    "t",
                    "TopicArn",
                    topic,
                    "ResourceArn",
                    topic,
                    "SubscriptionArn",
                    aws.subscribe(topic, url),
                    "Protocol",
                    "sqs",
                    "Endpoint",
                    dead,
                    "SourceArn",
                    dead,
                    "TaskHandle",
                    task,
                    "MessageBody",
                    "m",
                    "Message",
                    "m",
                    "MessageId",
                    id,
                    "ReceiptHandle",
                    receipt,
                    "VisibilityTimeout",
                    "1",
                    "Token",
                    "00",
                    "AWSAccountId.1",
                    "888888888888",
                    "Grantee.ID",
                    OWNER,
                    "Permission",
                    "RECEIVEMESSAGE");
        }
    }

    private static void addUser(String name, String vhost, String pattern) throws Exception {
        admin.load(
                "{'users':[{'name':'%s','password':'p','tags':'policymaker','access_keys':[{'id':'%<s','secret':'%<s','vhost':'%s'}]}],'permissions':[{'user':'%1$s','vhost':'%2$s','configure':'%3$s','write':'%3$s','read':'%3$s'}]}"
                        .formatted(name, vhost, pattern));
        admin.must("PUT", "roles/" + name, "{'user':'%s','vhost':'%s','trusted_users':'guest'}".formatted(name, vhost));
    }

    /** The ways to log in with a name and a password. */
    private enum LoginKind {
        LOCAL,
        TOKEN,
        DIRECTORY;

        ManagementApiClient outsider() {
            return login(OUTSIDER, OUTSIDERS_SCOPES, "ada");
        }

        ManagementApiClient powerless() {
            return login(POWERLESS, POWERLESS_SCOPES, "bob");
        }

        private ManagementApiClient login(String localUser, String scopes, String directoryUser) {
            Prerequisite.require(this != DIRECTORY || directory != null, OpenLdap.ABSENT);
            return switch (this) {
                case LOCAL -> as(localUser, "p");
                case TOKEN -> as(OWNER, issuer.token(OWNER, scopes.split(" ", -1)));
                case DIRECTORY -> as(directoryUser, OpenLdap.PASSWORD);
            };
        }
    }

    private static ManagementApiClient as(String user, String password) {
        return new ManagementApiClient(server.endpoints(), user, password);
    }

    private static Stream<Arguments> forEachLoginKind(Stream<?> operations) {
        return operations.flatMap(
                operation -> Stream.of(LoginKind.values()).map(kind -> Arguments.of(kind, operation)));
    }

    /** Each would be an administrator with every permission, if it were valid. */
    static Stream<Named<ManagementApiClient>> invalidLogins() {
        Supplier<JWTClaimsSet.Builder> claims =
                () -> issuer.claims(OWNER, "tag:administrator", "configure:*/*", "write:*/*/*", "read:*/*/*");
        return Stream.of(
                Named.of("a wrong password", as(OWNER, "wrong")),
                Named.of("a wrong directory password", as("ada", "wrong")),
                Named.of("an expired token", as(OWNER, issuer.expiringIn(-1, claims.get()))),
                Named.of("a forged token", as(OWNER, issuer.sign(claims.get(), TestIssuer.newKey()))),
                Named.of(
                        "an unsigned token", as(OWNER, new PlainJWT(claims.get().build()).serialize())),
                Named.of(
                        "a token for another audience",
                        as(OWNER, issuer.sign(claims.get().audience("other")))));
    }

    private static AwsSessionCredentials assume(String role) throws Exception {
        String arn = admin.json("roles/" + role).path("arn").asText();
        try (AwsClients aws = new AwsClients(server.endpoints(), "guest");
                StsClient sts = aws.sts()) {
            Credentials given = sts.assumeRole(request -> request.roleArn(arn).roleSessionName("test"))
                    .credentials();
            return AwsSessionCredentials.create(given.accessKeyId(), given.secretAccessKey(), given.sessionToken());
        }
    }

    @AfterAll
    static void nothingHasChanged() throws Exception {
        try {
            assertThat(admin.json("queues/" + VHOST).findValuesAsText("name")).containsExactly("dead", "q");
            assertThat(admin.json("queues/" + VHOST + "/q").path("messages").asInt())
                    .isOne();
        } finally {
            server.close();
            issuer.close();
            if (directory != null) {
                directory.close();
            }
        }
    }

    private static Object field(Object owner, Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    static Stream<Arguments> awsActions() throws Exception {
        Class<?> actions = Class.forName("io.quayside.sqs.ActionTable");
        return Stream.concat(
                ((Map<?, ?>) field(null, actions, "OF_SQS"))
                        .keySet().stream().map(action -> Arguments.of("sqs", action)),
                ((Map<?, ?>) field(null, actions, "OF_SNS"))
                        .keySet().stream().map(action -> Arguments.of("sns", action)));
    }

    private static String form(String service, String action) {
        Map<String, String> fields = new LinkedHashMap<>(parameters);
        fields.putAll(AwsClients.pairs(
                "Action",
                action,
                "Version",
                service.equals("sqs") ? "2012-11-05" : "2010-03-31",
                "Label",
                action.startsWith("Remove") ? "old" : "new"));
        if (service.equals("sqs")) {
            fields.remove("TopicArn");
            fields.putAll(AwsClients.pairs(
                    "Attribute.1.Name",
                    "DelaySeconds",
                    "Attribute.1.Value",
                    "1",
                    "Tag.1.Key",
                    "k",
                    "Tag.1.Value",
                    "v",
                    "TagKey.1",
                    "k",
                    "ActionName.1",
                    "SendMessage"));
        } else {
            boolean ofTopic = action.contains("Topic");
            fields.putAll(AwsClients.pairs(
                    "AttributeName",
                    ofTopic ? "DisplayName" : "RawMessageDelivery",
                    "AttributeValue",
                    "true",
                    "Tags.member.1.Key",
                    "k",
                    "Tags.member.1.Value",
                    "v",
                    "TagKeys.member.1",
                    "k",
                    "ActionName.1",
                    "Publish"));
        }
        if (action.startsWith("Create")) {
            fields.putAll(Map.of("QueueName", "new", "Name", "new"));
        }
        String entry = service.equals("sqs") ? action + "RequestEntry.1." : "PublishBatchRequestEntries.member.1.";
        if (action.endsWith("Batch")) {
            fields.put(entry + "Id", "1");
            Stream.of("MessageBody", "Message", "ReceiptHandle", "VisibilityTimeout")
                    .forEach(name -> fields.put(entry + name, parameters.get(name)));
        }
        return fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
    }

    @ParameterizedTest
    @MethodSource("awsActions")
    void sqsAndSns(String service, String action) throws Exception {
        String endpoint = "http://" + Endpoints.HOST + ":" + server.endpoints().httpPort() + "/";
        String form = form(service, action);
        // Its token is all the authority that it needs.
        String refusal = action.equals("ConfirmSubscription") ? "400" : "403";

        assertThat(RawAws.open(endpoint + "?" + form)).startsWith(refusal);
        for (Function<String, RawAws> signer : List.<Function<String, RawAws>>of(
                user -> new RawAws(service, user), user -> new RawAws(service, ROLES.get(user)))) {
            if (!AT_HOME.contains(action)) {
                assertThat(signer.apply(OUTSIDER).post(endpoint, form)).startsWith(refusal);
            }
            assertThat(signer.apply(POWERLESS).post(endpoint, form))
                    .startsWith(LOOKS.matcher(action).matches() ? "200" : refusal);
        }
        AwsSessionCredentials owner = ROLES.get(OWNER);
        AwsSessionCredentials powerless = ROLES.get(POWERLESS);
        for (AwsSessionCredentials forged : List.of(
                AwsSessionCredentials.create(
                        powerless.accessKeyId(), powerless.secretAccessKey(), owner.sessionToken()),
                AwsSessionCredentials.create(owner.accessKeyId(), powerless.secretAccessKey(), owner.sessionToken()),
                AwsSessionCredentials.create(owner.accessKeyId(), owner.secretAccessKey(), owner.sessionToken() + "A"),
                AwsSessionCredentials.create(OWNER, OWNER, "made up"))) {
            assertThat(new RawAws(service, forged).post(endpoint, form)).startsWith("403");
        }
    }

    private static Connection amqp(ManagementApiClient login) throws Exception {
        ConnectionFactory factory = login.rabbit();
        factory.setVirtualHost(VHOST);
        return factory.newConnection();
    }

    static Stream<Arguments> amqpMethods() {
        return forEachLoginKind(Stream.<Named<ThrowingConsumer<Channel>>>of(
                Named.of("exchange.declare", channel -> channel.exchangeDeclare("new", "direct")),
                Named.of("exchange.delete", channel -> channel.exchangeDelete("t")),
                Named.of("exchange.bind", channel -> channel.exchangeBind("amq.topic", "t", "")),
                Named.of("exchange.unbind", channel -> channel.exchangeUnbind("amq.topic", "t", "")),
                Named.of("queue.declare", channel -> channel.queueDeclare("new", true, false, false, null)),
                Named.of("queue.declare, server-named", Channel::queueDeclare),
                Named.of("queue.bind", channel -> channel.queueBind("q", "t", "")),
                Named.of("queue.unbind", channel -> channel.queueUnbind("q", "t", "")),
                Named.of("queue.purge", channel -> channel.queuePurge("q")),
                Named.of("queue.delete", channel -> channel.queueDelete("q")),
                Named.of("basic.get", channel -> channel.basicGet("q", true)),
                Named.of("basic.consume", channel -> channel.basicConsume("q", true, (tag, delivery) -> {}, tag -> {})),
                Named.of("basic.publish", channel -> {
                    channel.confirmSelect();
                    channel.basicPublish("", "q", null, new byte[1]);
                    channel.waitForConfirms(30_000);
                }),
                Named.of("tx.commit", channel -> {
                    channel.txSelect();
                    channel.basicPublish("t", "", null, new byte[1]);
                    channel.txCommit();
                })));
    }

    @ParameterizedTest
    @MethodSource("amqpMethods")
    void amqp091(LoginKind kind, ThrowingConsumer<Channel> method) throws Exception {
        try (Connection connection = amqp(kind.powerless())) {
            Channel channel = connection.createChannel();
            assertThatThrownBy(() -> method.accept(channel)).hasStackTraceContaining("reply-code=403");
        }
    }

    private static JMSContext jms(ManagementApiClient login) {
        return new JmsConnectionFactory(
                        login.user(),
                        login.password(),
                        "amqp://%s:%d?amqp.vhost=vhost:%s&jms.clientID=%s"
                                .formatted(Endpoints.HOST, server.endpoints().amqpPort(), VHOST, UUID.randomUUID()))
                .createContext();
    }

    static Stream<Arguments> links() {
        return forEachLoginKind(Stream.<Named<ThrowingConsumer<JMSContext>>>of(
                Named.of("send to a queue", jms -> jms.createProducer().send(jms.createQueue("q"), "m")),
                Named.of("send to a new queue", jms -> jms.createProducer().send(jms.createQueue("new"), "m")),
                Named.of("send to a topic", jms -> jms.createProducer().send(jms.createTopic("t"), "m")),
                Named.of("consume", jms -> jms.createConsumer(jms.createQueue("q"))),
                Named.of(
                        "browse",
                        jms -> jms.createBrowser(jms.createQueue("q"))
                                .getEnumeration()
                                .hasMoreElements()),
                Named.of("subscribe", jms -> jms.createConsumer(jms.createTopic("t"))),
                Named.of("subscribe durably", jms -> jms.createDurableConsumer(jms.createTopic("t"), "s")),
                Named.of("share a subscription", jms -> jms.createSharedConsumer(jms.createTopic("t"), "s")),
                Named.of("make a temporary queue", JMSContext::createTemporaryQueue),
                Named.of("make a temporary topic", JMSContext::createTemporaryTopic)));
    }

    @ParameterizedTest
    @MethodSource("links")
    void amqp10(LoginKind kind, ThrowingConsumer<JMSContext> link) {
        try (JMSContext context = jms(kind.powerless())) {
            assertThatThrownBy(() -> link.accept(context)).hasStackTraceContaining("amqp:unauthorized-access");
        }
    }

    /** In both versions a connection is for one user and one vhost, and nothing can be asked before it is open. */
    @ParameterizedTest
    @EnumSource
    void amqpOpensForNoOutsider(LoginKind kind) throws Exception {
        ManagementApiClient outsider = kind.outsider();
        assertThatThrownBy(() -> amqp(outsider)).hasStackTraceContaining("NOT_ALLOWED");
        assertThatThrownBy(() -> jms(outsider).start()).hasStackTraceContaining("amqp:unauthorized-access");
        try (RawAmqp raw = RawAmqp.greet(server.endpoints().amqpPort())) {
            raw.method(1, 50, 40, (short) 0, "q", (byte) 0);
            assertThat(raw.awaitConnectionClose()).contains("not open yet");
        }
    }

    /** The routes are called at the same time, since each forged token waits for the issuer's keys to be fetched again. */
    @ParameterizedTest
    @MethodSource("invalidLogins")
    void anInvalidLoginGetsInNowhere(ManagementApiClient login) throws Exception {
        assertThatThrownBy(() -> amqp(login)).hasStackTraceContaining("ACCESS_REFUSED");
        assertThatThrownBy(() -> jms(login).start()).hasStackTraceContaining("authenticate");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Callable<Integer>> calls = allRoutes()
                .<Callable<Integer>>map(route -> () -> route.call(login).statusCode())
                .toList();
        for (Future<Integer> status : threads.invokeAll(calls)) {
            assertThat(status.get()).isEqualTo(401);
        }
        threads.shutdown();
    }

    private record Route(String method, String pattern) {
        HttpResponse<String> call(ManagementApiClient login) throws Exception {
            return login.call(
                    method,
                    pattern.replace(":vhost", VHOST)
                            .replace(":handle", "1.1.1.0")
                            .replaceAll(":\\w+", pattern.startsWith("exchanges") ? "t" : "q"),
                    pattern.startsWith("replays")
                            ? "{'exchange':'t','destination':'q','since':'first'}"
                            : "{'receipts':['1.1.1'],'handles':['1.1.1.0'],'destination':'q','to':'first','type':'topic','routing_key':'','payload':'m','payload_encoding':'string','properties':{},'count':1,'ackmode':'ack_requeue_false','encoding':'auto'}");
        }
    }

    static Stream<Arguments> routes() throws Exception {
        return forEachLoginKind(allRoutes().filter(route -> route.pattern().contains(":vhost")));
    }

    private static Stream<Route> allRoutes() throws Exception {
        ApiRoutes routes = new ApiRoutes();
        ManagementRoutes.addTo(routes, null, null, null, null, null);
        List<Route> all = new ArrayList<>();
        for (Object route : (List<?>) field(routes, ApiRoutes.class, "routes")) {
            String path = ((List<?>) field(route, route.getClass(), "pattern"))
                    .stream().map(String::valueOf).collect(Collectors.joining("/"));
            if (path.startsWith("/api/")) {
                all.add(new Route((String) field(route, route.getClass(), "method"), path.substring("/api/".length())));
            }
        }
        return all.stream();
    }

    @ParameterizedTest
    @MethodSource("routes")
    void management(LoginKind kind, Route route) throws Exception {
        HttpResponse<String> answer = route.call(kind.outsider());
        assertThat(answer.statusCode() == 401 || answer.body().equals("[]"))
                .as("%d %s", answer.statusCode(), answer.body())
                .isTrue();
        // Trying a route sends nothing.
        boolean onlyLooks = route.method().equals("GET") || route.pattern().endsWith("/route");
        if (route.pattern().matches("(queues|exchanges|bindings)/.*") && !onlyLooks) {
            assertThat(route.call(kind.powerless()).statusCode()).isIn(401, 404);
        }
    }
}
