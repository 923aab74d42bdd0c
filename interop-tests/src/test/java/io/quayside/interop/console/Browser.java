package io.quayside.interop.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A headless browser that reaches no host by name. The tests of one JVM share one of each kind. */
record Browser(BidiConnection connection, Path downloads) {
    enum Kind {
        CHROMIUM,
        FIREFOX
    }

    private static final Map<Kind, Browser> STARTED = new EnumMap<>(Kind.class);

    /** A script that the page's security policy stops is otherwise reported only to the browser's developer tools. */
    private static final String REPORT_VIOLATIONS =
            "() => addEventListener('securitypolicyviolation', event => console.error(event.violatedDirective))";

    static synchronized Browser shared(Kind kind) throws Exception {
        if (!STARTED.containsKey(kind)) {
            Path home = QuaysideJar.scratchDirectory("browser");
            Path downloads = Files.createDirectory(home.resolve("downloads"));
            BidiConnection connection =
                    kind == Kind.CHROMIUM ? startChromium(home, downloads) : startFirefox(home, downloads);
            connection.call("session.subscribe", Map.of("events", List.of("log.entryAdded")));
            connection.call("script.addPreloadScript", Map.of("functionDeclaration", REPORT_VIOLATIONS));
            STARTED.put(kind, new Browser(connection, downloads));
        }
        return STARTED.get(kind);
    }

    private static BidiConnection startChromium(Path home, Path downloads) throws Exception {
        int port = LoopbackPorts.freePorts(1)[0];
        launch(home, port, onPath("chromedriver"), "--port=" + port);
        List<String> arguments = new ArrayList<>(List.of(
                "--headless",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--no-proxy-server",
                "--user-data-dir=" + home.resolve("profile"),
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Endpoints.HOST));
        if (System.getProperty("user.name").equals("root")) {
            // Chromium does not start as root with its sandbox.
            arguments.add("--no-sandbox");
        }
        Map<String, ?> options =
                Map.of("args", arguments, "prefs", Map.of("download.default_directory", downloads.toString()));
        String request = BidiConnection.toJson(
                session(Map.of("acceptInsecureCerts", true, "webSocketUrl", true, "goog:chromeOptions", options)));
        String answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://" + Endpoints.HOST + ":" + port + "/session"))
                                .version(HttpClient.Version.HTTP_1_1)
                                .POST(HttpRequest.BodyPublishers.ofString(request))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
        assertThat(answer).contains("webSocketUrl");
        return BidiConnection.open(BidiConnection.parse(answer)
                .at("/value/capabilities/webSocketUrl")
                .asText());
    }

    private static BidiConnection startFirefox(Path home, Path downloads) throws Exception {
        int port = LoopbackPorts.freePorts(1)[0];
        Files.writeString(home.resolve("user.js"), """
                user_pref("network.dns.disabled", true);
                user_pref("network.proxy.type", 0);
                user_pref("browser.download.folderList", 2);
                user_pref("browser.download.dir", %s);
                user_pref("browser.download.alwaysOpenPanel", false);
                """.formatted(BidiConnection.toJson(downloads.toString())));
        String firefox = onPath("firefox-esr", "firefox");
        launch(home, port, firefox, "--headless", "--profile", home.toString(), "--remote-debugging-port=" + port);
        BidiConnection connection = await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> BidiConnection.open("ws://" + Endpoints.HOST + ":" + port + "/session"), Objects::nonNull);
        connection.call("session.new", session(Map.of("acceptInsecureCerts", true)));
        return connection;
    }

    private static Map<String, ?> session(Map<String, ?> capabilities) {
        return Map.of("capabilities", Map.of("alwaysMatch", capabilities));
    }

    private static String onPath(String... names) {
        Optional<String> found = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .flatMap(directory -> Stream.of(names).map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst();
        Prerequisite.require(found.isPresent(), "The console's tests need " + names[0] + " on the PATH");
        return found.orElseThrow();
    }

    private static void launch(Path home, int port, String... command) throws IOException {
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("output.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }));
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    }
}
