package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.TestCertificate;
import io.quayside.testsupport.TestIssuer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsoleLoginTest extends ConsoleCase {
    @Test
    void loggingOutEndsTheTokenAndAWrongPasswordIsTold() throws Exception {
        String token = tab.evaluate("sessionStorage.getItem('quayside.token')").asText();
        assertThat(api.asBearer(token, "GET", "whoami").statusCode()).isEqualTo(200);

        tab.press("Log out");
        tab.fill("user", "guest");

        assertThat(api.asBearer(token, "GET", "whoami").statusCode()).isEqualTo(401);
        assertThat(tab.text(".problem")).isBlank();
        tab.fill("password", "wrong\n");
        tab.shows(".problem", "Wrong user or password");
    }

    @Test
    void aSessionThatEndsSaysSoAndKeepsTheOpenForm() throws Exception {
        open("queues");
        tab.press("New queue");
        tab.fill("name", "half-typed");

        api.asBearer(tab.evaluate("sessionStorage.getItem('quayside.token')").asText(), "DELETE", "session");
        tab.evaluate("dispatchEvent(new Event('visibilitychange'))");
        tab.shows("dialog", "Your session has ended");
        // One part of the page gets no more answers, and so keeps the refusal that it had before the new login.
        tab.evaluate("""
                (send => (window.fetch = (url, options) =>
                  String(url).endsWith('cluster-name') ? new Promise(() => {}) : send(url, options)))(fetch)""");
        tab.fill("password", "guest\n");
        tab.hasCount("dialog", 1);
        tab.press("Declare");

        tab.shows("tbody", "half-typed");
        tab.hasCount("dialog", 0);
    }

    @Test
    void theLoginWorksOverTls(@TempDir Path directory) throws Exception {
        TestCertificate certificate = TestCertificate.authority().issue("CN=server", "EC");
        Path pem =
                Files.writeString(directory.resolve("server.pem"), certificate.certificatePem() + certificate.keyPem());
        int[] ports = LoopbackPorts.freePorts(3);
        try (Server own = QuaysideJar.startWith(Map.of(
                "tls-certificate", pem.toString(),
                "admin-tls-port", "" + ports[0],
                "amqp-tls-port", "" + ports[1],
                "http-tls-port", "" + ports[2]))) {
            logIn("https://" + Endpoints.HOST + ":" + ports[0] + "/#/queues", "guest", "guest");
            tab.press("New queue");
            tab.fill("name", "over-tls\n");

            tab.shows("tbody", "over-tls");
            assertThat(new ManagementApiClient(own.endpoints(), "guest", "guest").json("queues"))
                    .hasSize(1);
        }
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
            tab.visit(console + "/?code=planted&state=guessed");
            tab.shows("main", "This tab did not begin that login");

            issuer.setLoginToken(() -> issuer.sign(issuer.claims("ann").audience("other")));
            tab.press("Single sign-on");
            tab.shows("main", "the token's audience is [other]");

            issuer.setLoginToken(() -> issuer.expiringIn(3, issuer.claims("ann", "tag:administrator", "read:*/*")));
            tab.visit(console + "/#/users/%2F");
            tab.press("Single sign-on");
            tab.shows("aside", "ann");
            tab.shows("main", "Identity providers", issuer.url());
            assertThat(tab.evaluate("location.href").asText()).isEqualTo(console + "/#/users/%2F");

            int earlier = Collections.frequency(issuer.requests(), "refresh_token");
            soon(() -> assertThat(Collections.frequency(issuer.requests(), "refresh_token"))
                    .isGreaterThan(earlier));
            tab.press("New role");
            tab.fill("name", "ci");
            tab.fill("identities", issuer.url() + " repo:shop/*");
            tab.fill("user", "guest");
            tab.press("Save");
            tab.shows("main", "arn:aws:iam::000000000000:role/ci", "repo:shop/*");

            tab.press("Log out");
            soon(() -> assertThat(issuer.requests()).contains("logout"));
            tab.shows("main", "Single sign-on");
        }
    }

    @Test
    void aUserIsOfferedOnlyWhatTheyMayDo() throws Exception {
        declare("mine", null);
        declare("theirs", null);
        send("theirs", null, "a secret");
        api.must("PUT", "users/" + vhost, "{'password': 'secret', 'tags': 'management'}");
        api.must("PUT", "permissions/" + vhost + "/" + vhost, "{'configure': '', 'write': '', 'read': '^mine$'}");
        tab.press("Log out");

        logIn(api.url() + "/#/users/%2F", vhost, "secret");

        tab.shows("h1", "Overview");
        assertThat(tab.texts("aside option")).containsExactly(vhost);
        assertThat(tab.texts("nav a")).contains("Queues").doesNotContain("Users", "Vhosts", "Bridges", "Audit");
        open("queues", "mine");
        soon(() -> assertThat(tab.texts("header button")).containsExactly("Redrive", "Purge"));
        open("queues", "theirs");
        tab.shows("main", "You may not read this queue");
        assertThat(tab.texts("header button")).isEmpty();
        for (String section : tab.texts("nav a")) {
            tab.press(section);
            tab.shows("h1", section);
            tab.hasCount("main [aria-busy]", 0);
            assertThat(tab.texts("header > .actions button:not([aria-pressed]), .stale"))
                    .as(section)
                    .isEmpty();
        }
        api.must("DELETE", "users/" + vhost, "");
    }
}
