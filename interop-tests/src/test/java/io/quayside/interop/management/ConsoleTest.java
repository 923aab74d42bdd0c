package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RealRabbitMq;
import io.quayside.interop.fixtures.SharedServerCase;
import io.quayside.jms.QuaysideConnectionFactory;
import io.quayside.jms.xa.QuaysideXid;
import io.quayside.testsupport.TestIssuer;
import jakarta.jms.XAJMSContext;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** In headless Chromium. Each test leaves a picture in {@code target/screenshots}. */
@Tag("slow")
class ConsoleTest extends SharedServerCase {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>";

    private static ChromeDriver browser;

    @BeforeAll
    static void startBrowser() {
        Optional<File> driver = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(directory -> new File(directory, "chromedriver"))
                .filter(File::canExecute)
                .findFirst();
        Prerequisite.require(driver.isPresent(), "The console's tests need chromedriver on the PATH");
        // Chromium has no sandbox for root, and must reach no host but the server.
        ChromeOptions options = new ChromeOptions()
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-dev-shm-usage",
                        "--window-size=1360,1000",
                        "--disable-background-networking",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Endpoints.HOST);
        options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(driver.orElseThrow())
                        .build(),
                options);
        browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void logIn() {
        browser.get("about:blank");
        browser.get(management.url());
        fill("user", "guest");
        fill("password", "guest" + Keys.ENTER);
        shows("h1", "Overview");
    }

    @AfterEach
    void noScriptHasFailed(TestInfo test) throws IOException {
        Path pictures = Files.createDirectories(Path.of("target/screenshots"));
        Files.write(
                pictures.resolve(test.getTestMethod().orElseThrow().getName() + ".png"),
                browser.getScreenshotAs(OutputType.BYTES));
        browser.executeScript("sessionStorage.clear(); localStorage.clear()");
        assertThat(browser.manage().logs().get("browser").getAll())
                .allMatch(entry -> entry.getMessage().matches(".*/api/.* status of 40\\d .*"));
    }

    private void open(String page) {
        browser.get(management.url() + "/#/" + page);
    }

    private static WebElement find(String css) {
        return browser.findElement(By.cssSelector(css));
    }

    private static void fill(String field, String text) {
        find("[name=" + field + "]").sendKeys(text);
    }

    private static void press(String label) {
        browser.findElement(By.xpath("(//button[.='" + label + "'])[last()]")).click();
    }

    private static void type(CharSequence... keys) {
        new Actions(browser).sendKeys(keys).perform();
    }

    private static void soon(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(assertion);
    }

    private static void shows(String css, String... texts) {
        soon(() -> assertThat(find(css).getText()).contains(texts));
    }

    @Test
    void theOverviewChartsGrowAndTheThemeSwitches() {
        soon(() -> assertThat(find(".chart polyline").getDomAttribute("points")).contains(" "));
        String ground = find("body").getCssValue("background-color");
        press("Theme");

        assertThat(find("body").getCssValue("background-color")).isNotEqualTo(ground);
        shows("main", "AMQP 0-9-1", "AMQP 1.0 and JMS", "SQS and SNS");
    }

    @Test
    void singleSignOnReturnsToItsPageRenewsItsTokenAndEndsAtTheIssuer() throws Exception {
        try (TestIssuer issuer = new TestIssuer();
                Server own = QuaysideJar.startWith(Map.of(
                        "oauth-issuer",
                        issuer.url(),
                        "oauth-audience",
                        TestIssuer.AUDIENCE,
                        "oauth-client-id",
                        "console"))) {
            String console = "http://" + Endpoints.HOST + ":" + own.endpoints().adminPort();
            browser.get(console + "/?code=planted&state=guessed");
            shows("main", "This tab did not begin that login");

            issuer.setLoginToken(() -> issuer.sign(issuer.claims("ann").audience("other")));
            press("Single sign-on");
            shows("main", "the token's audience is [other]");

            issuer.setLoginToken(() -> issuer.expiringIn(3, issuer.claims("ann", "tag:administrator")));
            browser.get(console + "/#/users/%2F");
            press("Single sign-on");
            shows("aside", "ann");
            shows("main", "Identity providers", issuer.url());
            assertThat(browser.getCurrentUrl()).isEqualTo(console + "/#/users/%2F");

            int earlier = Collections.frequency(issuer.requests(), "refresh_token");
            soon(() -> assertThat(Collections.frequency(issuer.requests(), "refresh_token"))
                    .isGreaterThan(earlier));
            press("New role");
            fill("name", "ci");
            fill("identities", issuer.url() + " " + "repo:shop/*");
            fill("user", "guest" + Keys.ENTER);
            shows("main", "arn:aws:iam::000000000000:role/ci", "repo:shop/*");

            press("Log out");
            soon(() -> assertThat(issuer.requests()).contains("logout"));
            shows("main", "Single sign-on");
            browser.get("about:blank");
            browser.manage().logs().get("browser");
            browser.get(management.url());
        }
    }

    @Test
    void theMemoryPageShowsBudgetsAndVhosts() {
        open("memory");

        shows("main", "Common pool", "socket_buffers", "queue_state", "Vhosts");
        shows("aside", "AWS account 000000000000");
    }

    @Test
    void anAdministratorSetsALimitAndLiftsIt() throws Exception {
        management.must("PUT", "users/" + name, "{'limits': {'max-publish-rate': 5}}");
        open("limits");
        find("input.filter").sendKeys(name);
        soon(() -> assertThat(browser.findElements(By.cssSelector("tbody tr"))).hasSize(3));

        press("Edit");
        find("[name=value]").clear();
        press("Save");
        shows(".notice", "Saved max-publish-rate");
        press("Limit a user");
        fill("name", name);
        fill("value", "77" + Keys.ENTER);

        shows("tbody", "77");
        assertThat(management.json("user-limits/" + name).at("/0/value")).hasToString("{\"max-connections\":77}");
    }

    @Test
    void theAuditPageShowsWhoDidWhatAsText() throws Exception {
        management.must("PUT", "users/" + name, "{'tags': ['%s']}".formatted(MARKUP));
        management.must("DELETE", "users/" + name, "");
        open("audit");
        find("input.filter").sendKeys(name);

        shows("main table", "user.tags.set", MARKUP, "user.deleted", "guest", "Done");
    }

    @Test
    void anAdministratorCommitsABranchInDoubtAndForgetsIt() throws Exception {
        Xid xid = new QuaysideXid(1, name.getBytes(UTF_8), new byte[1]);
        try (XAJMSContext context =
                new QuaysideConnectionFactory(JmsProvider.url(server.amqpPort())).createXAContext()) {
            context.getXAResource().start(xid, XAResource.TMNOFLAGS);
            context.createProducer().send(context.createQueue(name), "receipt");
            context.getXAResource().end(xid, XAResource.TMSUCCESS);
            context.getXAResource().prepare(xid);
        }
        open("transactions/%2F");
        shows("main table", xid.toString(), "In doubt", name);

        press("Commit");
        press("Commit");

        shows("main table", "Committed by an operator");
        assertThat(aws.bodies(name)).containsExactly("receipt");
        press("Forget");
        press("Forget");
        shows("main", "No branches");
    }

    @Test
    void loggingOutEndsTheTokenAtTheServer() throws Exception {
        String token = "Bearer " + browser.executeScript("return sessionStorage.getItem('quayside.token')");
        assertThat(management.anonymous("/api/whoami", "Authorization", token).statusCode())
                .isEqualTo(200);

        press("Log out");
        find("[name=password]");

        assertThat(management.anonymous("/api/whoami", "Authorization", token).statusCode())
                .isEqualTo(401);
        assertThat(find(".problem").getText()).isEmpty();
    }

    @Test
    void aWrongPasswordIsTold() {
        press("Log out");
        fill("user", "guest");
        fill("password", "wrong" + Keys.ENTER);

        shows(".problem", "Wrong user or password");
    }

    @Test
    void theBrowserShowsEachProtocolsViewAndTakesNoLease() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        open("queues/%2F/" + name);
        press("Publish");
        fill("headers", "items=3");
        fill("type", "text/plain");
        fill("body", "hello");
        press("Publish");

        shows(".views .rabbit", "hello", "content_type");
        shows(".views .aws", "hello", "3 (Number", "amqp.content-type");
        shows(".views .jms", "hello", "TextMessage");
        assertThat(channel.basicGet(name, true).getEnvelope().isRedeliver()).isFalse();
    }

    @Test
    void markupInNamesAndBodiesStaysText() throws Exception {
        String odd = name + MARKUP;
        channel.exchangeDeclare(odd, "topic");
        channel.queueDeclare(odd, true, false, false, null);
        channel.queueBind(odd, odd, MARKUP);
        publish(odd, MARKUP, headers(Map.of(MARKUP, MARKUP)), MARKUP);

        open("queues/%2F/" + URLEncoder.encode(odd, UTF_8).replace("+", "%20"));
        shows("h1", odd);
        shows(".views pre", MARKUP);
        assertThat(browser.executeScript("return document.querySelectorAll('main img').length"))
                .isEqualTo(0L);
    }

    @Test
    void theMapAndTheRouteTesterExplainAFanOut() throws Exception {
        String topic = aws.createTopic(name);
        String url = aws.createQueue(name + "-eu");
        aws.subscribe(topic, url, "FilterPolicy", "{'region': ['eu']}");
        aws.receive(url, 0);
        channel.queueDeclare(name + "-all", true, false, false, null);
        channel.queueBind(name + "-all", name, "order.#");

        open("map/%2F");
        shows("h1", "Map");
        type("/", name);
        soon(() ->
                assertThat(browser.findElements(By.cssSelector(".map .node"))).hasSize(3));
        shows(".edge.binding", "order.#");
        shows(".edge.sns", "region");
        shows(".map .pill.aws", "SQS");

        open("route/%2F/" + name);
        fill("headers", "region=us");
        fill("key", "order.paid" + Keys.ENTER);
        shows("main", "It would reach one queue", "matches 'order.#'", "does not pass the filter policy");
        assertThat(channel.messageCount(name + "-all")).isZero();
    }

    @Test
    void messagesAreRedrivenPausedAndPurged() throws Exception {
        aws.send(aws.createQueue(name + "-dead"), "again");
        aws.createQueue(name);
        open("queues/%2F/" + name + "-dead");
        press("Redrive");
        fill("destination", name + Keys.ENTER);
        shows("main", "Redrive completed: 1 of 1");

        open("queues/%2F/" + name);
        shows(".views", "again");
        press("Pause");
        press("Pause");
        shows("main", "This queue is paused");
        WebElement disabledPause = browser.findElement(By.xpath("//button[@disabled and .='Pause']"));
        assertThat(Double.parseDouble(disabledPause.getCssValue("opacity"))).isLessThan(1);
        assertThat(channel.basicGet(name, true)).isNull();
        press("Resume");
        press("Resume");
        shows(".notice", "Resumed");
        press("Purge");
        press("Purge");
        shows("main", "No ready messages");
        assertThat(channel.messageCount(name)).isZero();
    }

    @Test
    void aMigrationShowsWhereEachQueueIsConsumed() throws Exception {
        Endpoints rabbit = RealRabbitMq.endpoints();
        ManagementApiClient old = new ManagementApiClient(rabbit, "guest", "guest");
        old.must("PUT", "vhosts/" + name, "");
        old.must("PUT", "queues/" + name + "/" + ManagementClient.path(MARKUP), "{'durable': true}");
        new CliRunner(server).must("migrate start --from " + old.url() + " --vhost " + name);
        open("bridges/" + name);

        browser.findElement(By.linkText("migration")).click();

        shows("h1", "Migration from RabbitMQ");
        shows("table", "Consumers on RabbitMQ", MARKUP, "Both");
        open("queues/%2F");
        shows("h1", "Queues");
        management.must("DELETE", "vhosts/" + name, "");
        old.must("DELETE", "vhosts/" + name, "");
    }

    @Test
    void aBridgeShowsItsTroubleAndCanBePaused() throws Exception {
        management.must(
                "PUT",
                "bridges/%2F/" + name,
                "{'from': {'queue': '" + name + "', 'declare': true}, 'to': {'rabbitmq': 'amqp://app:hunter2@127.0.0.1:"
                        + LoopbackPorts.freePorts(1)[0] + "', 'queue': 'orders'}}");
        open("bridges/%2F");
        shows("tbody", name, "retrying", "cannot connect");
        assertThat(browser.getPageSource()).doesNotContain("hunter2");
        press("Pause");
        press("Pause");
        shows("tbody", "paused");
        management.must("DELETE", "bridges/%2F/" + name, "");
    }

    @Test
    void aNewUserGetsAKeyWhoseSecretIsShownOnce() throws Exception {
        open("users/%2F");
        press("New user");
        fill("name", name + Keys.ENTER);
        shows(".notice", "Saved");
        find(".filter").sendKeys(name);
        soon(() -> assertThat(browser.findElements(By.cssSelector("tbody tr"))).hasSize(1));
        press("New key");
        press("Create");
        shows("dialog", "AWS_SECRET_ACCESS_KEY");

        var key = management
                .json("definitions")
                .path("users")
                .valueStream()
                .filter(user -> user.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow()
                .at("/access_keys/0");
        shows("dialog", key.path("secret").asText());
        type(Keys.ESCAPE);
        shows("tbody", key.path("id").asText());
        assertThat(find("body").getText()).doesNotContain(key.path("secret").asText());
    }

    @Test
    void oneOfTenThousandQueuesIsReachedByKeyboard() throws Exception {
        management.load("{'vhosts': [{'name': 'N'}], 'queues': [".replace("N", name)
                + IntStream.range(0, 10_000)
                        .mapToObj(each -> "{'vhost': '" + name + "', 'name': 'q" + each + "', 'durable': true}")
                        .collect(Collectors.joining(","))
                + "]}");
        try {
            open("queues/" + name);
            shows(".pager", "10,000 queues, page 1 of 200");
            type("/", "q9876");
            soon(() ->
                    assertThat(browser.findElements(By.cssSelector("tbody tr"))).hasSize(1));
            for (int presses = 0;
                    presses < 20
                            && !browser.switchTo().activeElement().getText().equals("q9876");
                    presses++) {
                type(Keys.TAB);
            }
            type(Keys.ENTER);
            shows("h1", "q9876");
        } finally {
            management.must("DELETE", "vhosts/" + name, "");
        }
    }
}
