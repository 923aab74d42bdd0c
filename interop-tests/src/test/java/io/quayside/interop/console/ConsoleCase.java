package io.quayside.interop.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;

/**
 * Gives each test a tab, logged in as the guest, and a vhost of its own name. Each test leaves a picture in
 * {@code target/screenshots}. With {@code -Dbrowser=FIREFOX}, all run in Firefox.
 */
@Tag("slow")
abstract class ConsoleCase {
    static final String MARKUP = "<img src=x onerror=alert(1)><b>";

    final String vhost = QuaysideJar.uniqueName();
    final Endpoints server = QuaysideJar.shared();
    final ManagementApiClient api = new ManagementApiClient(server, "guest", "guest");
    Browser browser;
    BrowserTab tab;
    Channel channel;
    private final List<Connection> connections = new ArrayList<>();

    Browser.Kind kind() {
        return Browser.Kind.valueOf(System.getProperty("browser", "CHROMIUM"));
    }

    @BeforeEach
    void logInAsGuest() throws Exception {
        browser = Browser.shared(kind());
        tab = new BrowserTab(browser);
        api.must("PUT", "vhosts/" + vhost, "");
        channel = connect("test").createChannel();
        channel.confirmSelect();
        logIn(api.url() + "/#/overview/" + vhost, "guest", "guest");
    }

    @AfterEach
    void noScriptHasFailed(TestInfo test) throws Exception {
        if (tab == null) {
            return;
        }
        try (BrowserTab closing = tab) {
            savePicture(test.getTestMethod().orElseThrow().getName());
            assertThat(closing.errors()).isEmpty();
        } finally {
            connections.forEach(Connection::abort);
            api.must("DELETE", "vhosts/" + vhost, "");
        }
    }

    void savePicture(String name) throws IOException {
        tab.savePicture(Path.of("target/screenshots", kind().name().toLowerCase(Locale.ROOT), name + ".png"));
    }

    void logIn(String url, String user, String password) {
        tab.visit(url);
        tab.fill("user", user);
        tab.fill("password", password + "\n");
        tab.shows("aside footer", user);
    }

    /** Opens a section of the test's vhost, or one item in it. */
    void open(String section, String... item) {
        String address = Stream.concat(Stream.of(section, vhost), Stream.of(item))
                .map(part -> URLEncoder.encode(part, UTF_8).replace("+", "%20"))
                .collect(joining("/", "#/", ""));
        tab.evaluate(
                "location.hash === given[0] || new Promise(resolve => {"
                        + " addEventListener('hashchange', () => resolve(), { once: true }); location.hash = given[0]; })",
                address);
    }

    /** Presses a button, and then the button of the same label in its dialog. */
    void pressAndConfirm(String label, String... warning) {
        tab.press(label);
        confirm(label, warning);
    }

    void confirm(String label, String... warning) {
        tab.shows("dialog", label);
        Stream.of(warning).forEach(text -> tab.shows("dialog", text));
        tab.press(label);
        tab.hasCount("dialog", 0);
    }

    Connection connect(String clientName) throws Exception {
        ConnectionFactory factory = server.rabbit();
        factory.setVirtualHost(vhost);
        connections.add(factory.newConnection(clientName));
        return connections.get(connections.size() - 1);
    }

    void declare(String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, true, false, false, arguments);
    }

    void send(String queue, Map<String, Object> headers, String... bodies) throws Exception {
        for (String body : bodies) {
            channel.basicPublish(
                    "",
                    queue,
                    new AMQP.BasicProperties.Builder().headers(headers).build(),
                    body.getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie();
    }

    List<String> takeAll(String queue) throws IOException {
        List<String> bodies = new ArrayList<>();
        for (GetResponse got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
            bodies.add(new String(got.getBody(), UTF_8));
        }
        return bodies;
    }
}
