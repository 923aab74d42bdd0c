package io.quayside.admin.definitions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.bridge.Bridges;
import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.User;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.json.Json;
import io.quayside.mapping.json.JsonFields;
import io.quayside.mapping.json.PolicyJson;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionsJsonTest {

    private Broker broker;

    @BeforeEach
    void open() throws IOException {
        broker = Broker.openInMemory(
                64 << 20, MessageMapper.READER, MessageMapper.ALIAS_RULES, Throwable::printStackTrace);
    }

    @AfterEach
    void close() throws IOException {
        broker.close();
    }

    private List<String> load(String json) throws IOException {
        return new DefinitionsJson(
                        JsonFields.parse(json.replace('\'', '"').getBytes(UTF_8)),
                        null,
                        (resource, metadata) -> Optional.empty())
                .loadInto(broker, new Bridges(broker, new AllowedHosts(List.of()), "us-east-1"));
    }

    private Map<TenantLimit, Long> limitsOf(TenantLimit.Scope scope, String tenant) {
        return broker.catalog().limits().of(scope, tenant);
    }

    private <R> R ask(String vhost, Request<R> request) throws IOException {
        return broker.localVhost(vhost).orElseThrow().administer(request);
    }

    private List<String> queues(String vhost) throws IOException {
        return broker.localVhost(vhost).orElseThrow().queues().list("", "", 10);
    }

    private Optional<User> logIn(String user, String password) {
        return broker.authenticator()
                .logIn(user, password, InetAddress.getLoopbackAddress())
                .handle((login, refusal) -> Optional.ofNullable(login).map(Login::user))
                .join();
    }

    @ParameterizedTest
    @CsvSource({"sha256, SHA-256", "sha512, SHA-512", "md5, MD5"})
    void aUserKeepsTheirPasswordAndTags(String scheme, String algorithm) throws Exception {
        byte[] digest = MessageDigest.getInstance(algorithm).digest("saltsecret".getBytes(UTF_8));
        String hash = Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(4 + digest.length)
                        .put("salt".getBytes(UTF_8))
                        .put(digest)
                        .array());

        load(
                "{'users':[{'name':'u','password_hash':'%s','hashing_algorithm':'rabbit_password_hashing_%s','tags':'monitoring, policymaker'}]}"
                        .formatted(hash, scheme));

        assertThat(logIn("u", "secret")).map(User::tags).hasValue(List.of("monitoring", "policymaker"));
        assertThat(logIn("u", "wrong")).isEmpty();
    }

    @Test
    void aUserWithoutAPasswordCannotLogIn() throws Exception {
        load("{'users':[{'name':'certificate','password_hash':'','tags':[]}]}");

        assertThat(logIn("certificate", "")).isEmpty();
        assertThat(logIn("certificate", "anything")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'queues':[{'vhost':'new','name':'q','arguments':{'x-message-ttl':'soon'}}] | queue 'q' in vhost 'new': invalid arg 'x-message-ttl'",
                "'queues':[{'vhost':'absent','name':'q'}] | there is no vhost 'absent'",
                "'queues':[{'vhost':'new','name':'q','durable':'yes'}] | queues[0]: 'durable' must be true or false",
                "'queues':[{'name':'q'}] | queues[0]: 'vhost' is missing",
                "'queues':[{'vhost':'/','name':'q'},{'vhost':'/','name':'q','durable':false}] | is given twice",
                "'queues':[{'vhost':'/','name':'q','arguments':{'x-max-length':'1.000'}}] | the string '1.000' is not an integer",
                "'policies':[{'vhost':'/','name':'p','pattern':'','priority':1.5,'definition':{'expires':9}}] | 'priority' must be a whole number",
                "'queues':{} | 'queues' must be a list",
                "'bindings':[{'vhost':'new','source':'amq.topic','destination':'q','destination_type':'queue'}] | there is no queue 'q'",
                "'bindings':[{'vhost':'/','source':'amq.match','destination':'x','destination_type':'exchange','arguments':{'x-match':'some'}}] | x-match",
                "'permissions':[{'vhost':'new','user':'nobody','configure':'','write':'','read':''}] | there is no such user",
                "'permissions':[{'vhost':'new','user':'u','configure':'*','write':'','read':''}] | '*' is not a regular expression",
                "'policies':[{'vhost':'new','name':'p','pattern':'','definition':{'expires':0}}] | policy 'p' in vhost 'new': expires '0'",
                "'queues':[] 'bindings':[] | not valid JSON at line 2"
            })
    void oneMistakeKeepsEverythingOut(String wrong, String cause) {
        String json =
                "{'vhosts':[{'name':'new'},{'name':'/'}],'users':[{'name':'u','password':'p'}],'exchanges':[{'vhost':'/','name':'x','type':'topic'}],\n"
                        + wrong + "}";

        assertThatThrownBy(() -> load(json)).isInstanceOf(Refusal.class).hasMessageContaining(cause);

        assertThat(broker.localVhost("new")).isEmpty();
        assertThat(logIn("u", "p")).isEmpty();
        assertThatThrownBy(() -> ask("/", new Request.InspectExchange("x"))).hasMessageContaining("no exchange 'x'");
    }

    @Test
    void whatCannotBeCarriedOverIsListedAndTheRestIsLoaded() throws Exception {
        List<String> leftOut = load("""
                {'rabbit_version': '3.8.9',
                 'vhosts': [{'name': '/', 'limits': [['max-queues', 9]]}],
                 'global_parameters': [{'name': 'internal_cluster_id', 'value': 'x'}, {'name': 'cluster_name', 'value': 'old'},
                                       {'name': 'mqtt_default_vhosts', 'value': {'a': '/'}}],
                 'parameters': [{'vhost': '/', 'component': 'shovel', 'name': 'out', 'value': {'src-uri': 'amqp://u:secret@h'}},
                                {'vhost': '/', 'component': 'operator_policy', 'name': 'cap',
                                 'value': {'pattern': '', 'definition': [['max-length', 3]]}}],
                 'policies': [{'vhost': '/', 'name': 'ha', 'pattern': '', 'definition': {'ha-mode': 'all', 'expires': 99999}}],
                 'exchanges': [{'vhost': '/', 'name': 'dice', 'type': 'x-random'}],
                 'queues': [{'vhost': '/', 'name': 'log', 'type': 'rabbit_mqtt_qos0_queue'}, {'vhost': '/', 'name': 'q', 'durabel': true}],
                 'bindings': [{'vhost': '/', 'source': 'dice', 'destination': 'q', 'destination_type': 'queue'},
                              {'vhost': '/', 'source': 'amq.topic', 'destination': 'exclusive', 'destination_type': 'queue'}]}""");

        assertThat(new GlobalParameters(broker).list()).hasToString("[{\"name\":\"cluster_name\",\"value\":\"old\"}]");
        assertThat(leftOut)
                .containsExactly(
                        "the global parameter 'mqtt_default_vhosts': it is not supported, as there is no MQTT",
                        "the shovel 'out' in vhost '/': parameters[0].value: a bridge needs a name in 'src-queue' or 'src-exchange'",
                        "exchange 'dice' in vhost '/': the type 'x-random' is not supported",
                        "queue 'log' in vhost '/': the type 'rabbit_mqtt_qos0_queue' is not supported",
                        "queues[1].durabel: there is no such setting here",
                        "the binding '' from exchange 'dice' to queue 'q' in vhost '/': one of its ends is left out",
                        "the key 'ha-mode' of policy 'ha' in vhost '/': it is not supported",
                        "the binding '' from exchange 'amq.topic' to queue 'exclusive' in vhost '/': no queue 'exclusive' in vhost '/'",
                        "queue 'exclusive' in vhost '/': the export has only its bindings, as for an exclusive queue, which its client declares again");
        assertThat(queues("/")).containsExactly("q");
    }

    @Test
    void loadingAgainChangesNothingAndAQueueThatDiffersIsKept() throws Exception {
        load("{'queues':[{'name':'q'}]}");

        assertThat(load("{'queues':[{'name':'q'}]}")).isEmpty();
        assertThat(load("{'queues':[{'name':'q','arguments':{'x-max-length':0}}]}"))
                .singleElement()
                .asString()
                .startsWith("queue 'q' in vhost '/': inequivalent arg 'x-max-length'");
    }

    @Test
    void aVhostsDefaultQueueTypeIsThatOfAQueueDeclaredWithoutOne() throws Exception {
        load(
                "{'original_vhost_name':'shop','default_queue_type':'quorum','queues':[{'name':'q','arguments':{'x-queue-type':'quorum'}}]}");

        assertThat(ask("shop", new Request.DeclareQueue(QueueDefinition.durable("q", QueuePreset.DECLARED, Map.of())))
                        .definition()
                        .isQuorum())
                .isTrue();
        assertThat(ask(
                                "shop",
                                new Request.DeclareQueue(new QueueDefinition(
                                        "brief", QueuePreset.DECLARED, false, false, true, Map.of())))
                        .definition()
                        .isQuorum())
                .isFalse();
    }

    /** As Notepad and PowerShell save it. */
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aByteOrderMarkAndWindowsLineEndsMakeNoDifference(String charset) throws Exception {
        new DefinitionsJson(
                        JsonFields.parse("\uFEFF{\r\n\"queues\": [{\"name\": \"café\"}]\r\n}\r\n"
                                .getBytes(Charset.forName(charset))),
                        null,
                        (resource, metadata) -> Optional.empty())
                .loadInto(broker, new Bridges(broker, new AllowedHosts(List.of()), "us-east-1"));

        assertThat(queues("/")).containsExactly("café");
    }

    @ParameterizedTest
    @ValueSource(strings = {"30000000", "'30000000'", "30000000.0", "3e7, // by hand\n"})
    void aCountIsTheSameHoweverItIsTyped(String count) throws Exception {
        load("{'queues':[{'name':'q','arguments':{'x-dead-letter-exchange':'7','x-max-length':" + count + "}}]}");

        assertThat(ask("/", new Request.InspectQueue("q")).definition().settings())
                .isEqualTo(Map.of("x-dead-letter-exchange", Value.of("7"), "x-max-length", Value.of(30_000_000L)));
    }

    @Test
    void anExportOfOneVhostFromRabbitMq3GoesWhereItsPoliciesSay() throws Exception {
        List<String> leftOut = load("""
 {'rabbit_version': '3.10.8',
  'policies': [{'vhost': 'shop', 'name': 'p', 'pattern': '', 'definition': {'message-ttl': 1099511627776}}],
  'queues': [{'name': 'q'}],
  'bindings': [{'source': 'amq.rabbitmq.log', 'destination': 'q', 'destination_type': 'queue'}]}""");

        assertThat(queues("shop")).containsExactly("q");
        assertThat(leftOut).singleElement().asString().contains("no exchange 'amq.rabbitmq.log'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "'2'", "2.0", "'2.00'"})
    void aPriorityIsTheSameHoweverItIsTyped(String priority) {
        String json = "{'pattern':'','definition':{'expires':9},'priority':" + priority + "}";

        assertThat(PolicyJson.read(
                                new Policy.Id(Policy.Kind.USER, "p"),
                                json.replace('\'', '"').getBytes(UTF_8))
                        .priority())
                .isEqualTo(2);
    }

    @Test
    void aFlagMayBeInCapitalsAsTemplatesWriteIt() throws Exception {
        load("{'queues':[{'name':'q','durable':'False','auto_delete':'TRUE'}]}");

        assertThat(ask("/", new Request.InspectQueue("q")).definition())
                .extracting(QueueDefinition::durable, QueueDefinition::autoDelete)
                .containsExactly(false, true);
    }

    @Test
    void aPasswordAddedToAnExportedUserIsNeverPassedOver() throws Exception {
        load("{'users':[{'name':'u','password_hash':'','password':'typed'}]}");

        assertThat(logIn("u", "typed")).isPresent();
        assertThatThrownBy(() -> load("{'users':[{'name':'u','password_hash':'c2FsdA==','password':'other'}]}"))
                .hasMessage("users[0]: user 'u' has both 'password' and 'password_hash': take one out");
    }

    @Test
    void aMistypedFieldIsListedInAnAccessKeyAndAnOperatorPolicyToo() throws Exception {
        List<String> leftOut = load("""
                {'users': [{'name': 'u', 'access_keys': [{'id': 'K', 'secret': 's', 'vhosts': 'shop'}]}],
                 'parameters': [{'component': 'operator_policy', 'name': 'cap',
                                 'value': {'pattern': '', 'apply_to': 'queues', 'definition': {'max-length': 3}}}]}""");

        assertThat(leftOut)
                .containsExactly(
                        "users[0].access_keys[0].vhosts: there is no such setting here",
                        "parameters[0].value.apply_to: there is no such setting here");
    }

    @Test
    void tagsThatAreNoStringsAreNotDropped() {
        assertThatThrownBy(() -> load("{'users':[{'name':'u','tags':[['administrator']]}]}"))
                .hasMessage("users[0]: 'tags' must be a list of strings");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "\"\" | expected a JSON object, but it is empty",
                "{'a':NaN} | column 9: Non-standard token 'NaN'",
                "{'a':[1 | expected close marker for Array (start marker at line 1, column 6)",
                "{}{} | column 3: more follows the end of the object",
                "{'a':\u00A01} | Unexpected character (a no-break space)",
                "{'a':1\u00A0} | such as a no-break space"
            })
    void whatIsNoJsonIsExplainedToWhoeverTypedIt(String json, String cause) {
        assertThatThrownBy(() -> load(json)).hasMessageContaining(cause).hasMessageNotContaining("Feature");
    }

    @Test
    void aFileInAnOlderWindowsEncodingIsRefusedAsSuch() {
        assertThatThrownBy(() -> new DefinitionsJson(
                        JsonFields.parse("{\"queues\":[{\"name\":\"café\"}]}".getBytes(ISO_8859_1)),
                        null,
                        (resource, metadata) -> Optional.empty()))
                .hasMessageEndingWith("this is not UTF-8: save it so");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'vhosts': [{'name': '/', 'limits': []}]", "'original_vhost_name': '/'"})
    void aCurrentExportLoadsAndNamesTheEndsThatItOmits(String scope) throws Exception {
        String export = """
                {'rabbit_version': '4.3.3', 'rabbitmq_version': '4.3.3', 'product_name': 'RabbitMQ', %s,
                 'exchanges': [{'name': 'front', 'type': 'topic'}],
                 'queues': [{'name': 'q'}],
                 'bindings': [{'source': 'front', 'destination': 'q', 'destination_type': 'queue'},
                              {'source': 'front', 'destination': 'mine', 'destination_type': 'queue'},
                              {'source': 'front', 'destination': 'inner', 'destination_type': 'exchange'},
                              {'source': 'inner', 'destination': 'q', 'destination_type': 'queue'}]}""".formatted(scope);

        assertThat(load(export))
                .hasSize(5)
                .anyMatch(line -> line.matches("queue 'mine' in vhost '/': .*exclusive.*"))
                .anyMatch(line -> line.matches("exchange 'inner' in vhost '/': .*internal.*LOST.*"));
        assertThat(ask("/", new Request.ExportTopology(false)).bindings()).hasSize(1);

        load("{'exchanges': [{'name': 'inner', 'type': 'fanout', 'internal': true}]}");
        assertThat(load(export)).noneMatch(line -> line.contains("inner"));
        assertThat(ask("/", new Request.ExportTopology(false)).bindings()).hasSize(3);
        assertThatThrownBy(() -> load(export.replace("RabbitMQ", "Quayside")))
                .hasMessageContaining("there is no queue 'mine'");
    }

    @Test
    void aShovelMaySendToALocalStreamAndReadsOneOnlyThroughAPosition() throws Exception {
        String shovel =
                "{'component': 'shovel', 'name': '%s', 'value': {'src-uri': 'amqp://', 'src-queue': '%<s', 'dest-uri': 'amqp://', 'dest-queue': 'copy'}}";

        assertThat(load("""
                {'queues': [{'name': 'log', 'type': 'stream'}, {'name': 'copy', 'type': 'stream'},
                            {'name': 'place', 'arguments': {'x-stream-source': 'log'}}],
                 'parameters': [%s, %s]}""".formatted(shovel.formatted("log"), shovel.formatted("place"))))
                .singleElement()
                .asString()
                .contains("bridge 'log'", "is a stream", "x-stream-source=log");
    }

    @Test
    void anExportOfStreamsArchivesAndPositionsLoadsAgain() throws Exception {
        load("{'queues': [{'name': 'older'}]}");
        assertThat(load("""
                {'vhosts': [{'name': '/', 'default_queue_type': 'stream'}],
                 'policies': [{'name': 'week', 'pattern': '', 'apply-to': 'streams', 'definition': {'max-age': '7D'}},
                              {'name': 'kept', 'pattern': '^sales', 'apply-to': 'exchanges', 'definition': {'archive-max-age': '1D'}}],
                 'exchanges': [{'name': 'sales', 'type': 'topic'}],
                 'queues': [{'name': 'billing', 'arguments': {'x-stream-source': 'log', 'x-stream-offset': 'first'}},
                            {'name': 'log', 'arguments': {'x-max-length-bytes': 5000000000}}],
                 'bindings': [{'source': 'sales', 'destination': 'log', 'destination_type': 'queue', 'routing_key': '#'}]}""")).isEmpty();
        String exported = export();
        assertThat(load(exported)).isEmpty();
        close();
        open();

        assertThat(load(exported)).isEmpty();

        assertThat(export()).isEqualTo(exported).contains("archive-max-age", "7D", "\"destination\":\"log\"");
        assertThat(ask("/", new Request.ExportTopology(false)).queues())
                .map(queue -> queue.name() + " " + queue.type())
                .containsExactlyInAnyOrder("older classic", "billing classic", "log stream");
    }

    private String export() throws IOException {
        Map<String, Object> lists = DefinitionsExport.ofOneVhost(
                broker.catalog(), Map.of("/", ask("/", new Request.ExportTopology(false))));
        lists.remove(AwsJson.ACCOUNT_ID);
        return Json.MAPPER.writeValueAsString(lists);
    }

    @Test
    void limitsAreLoadedAfterTheQueuesSoThatAVhostOverItsLimitCanBeRestored() throws Exception {
        assertThat(load("""
                        {'vhosts': [{'name': 'v', 'limits': [['max-connections', 9]]}],
                         'users': [{'name': 'u', 'limits': {'max-channels': 3}, 'quayside_limits': {'max-publish-rate': 4}}],
                         'parameters': [{'vhost': 'v', 'component': 'vhost-limits', 'name': 'limits',
                                         'value': {'max-queues': 1, 'max-stored-bytes': 2}}],
                         'queues': [{'vhost': 'v', 'name': 'a'}, {'vhost': 'v', 'name': 'b'}]}""")).isEmpty();

        assertThat(queues("v")).containsExactly("a", "b");
        assertThat(limitsOf(TenantLimit.Scope.VHOST, "v"))
                .isEqualTo(Map.of(TenantLimit.VHOST_QUEUES, 1L, TenantLimit.VHOST_STORED_BYTES, 2L));
        load("{'vhosts': [{'name': 'v'}], 'users': [{'name': 'u', 'limits': {}}], 'queues': [{'name': 'at a start'}]}");
        assertThat(limitsOf(TenantLimit.Scope.USER, "u"))
                .isEqualTo(Map.of(TenantLimit.USER_CHANNELS, 3L, TenantLimit.USER_PUBLISH_RATE, 4L));
        assertThat(queues("v")).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'users': [{'name': 'u', 'limits': {'max-queues': 1}}]}       | a user has no limit 'max-queues'
            {'users': [{'name': 'u', 'limits': {'max-channels': 'few'}}]} | 'max-channels' must be a whole number
            {'users': [{'name': 'u', 'limits': {'max-publish-rate': 0}}]} | max-publish-rate cannot be 0
            {'parameters': [{'vhost': 'x', 'component': 'vhost-limits', 'name': 'limits', 'value': {'max-queues': 1}}]} | no such vhost""")
    void aLimitThatCannotWorkIsRefusedByName(String json, String cause) {
        assertThatThrownBy(() -> load(json)).isInstanceOf(Refusal.class).hasMessageContaining(cause);
    }

    @Test
    void theLimitsOfAUserWhoLogsInElsewhereAreLoadedAndExportedWithoutMakingALocalUser() throws Exception {
        load("{'external_users': [{'name': 'ann', 'limits': {'max-publish-rate': 4}}]}");

        assertThat(broker.catalog().users()).doesNotContainKey("ann");
        assertThat(DefinitionsExport.ofServer(broker.catalog(), Map.of()).get("external_users"))
                .hasToString("[{\"name\":\"ann\",\"limits\":{\"max-publish-rate\":4}}]");
    }
}
