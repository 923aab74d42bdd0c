package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.ENTER;
import static io.quayside.interop.console.BrowserTab.ESCAPE;
import static io.quayside.interop.console.BrowserTab.soon;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What holds on every page: addresses, the keyboard, narrow screens, and users' text. */
class ConsoleFrameTest extends ConsoleCase {
    @Test
    void everyPageFitsAPhoneAndShowsMarkupAsText() throws Exception {
        String name = MARKUP + "x".repeat(170);
        channel.exchangeDeclare(name, "topic");
        declare(name, null);
        channel.queueBind(name, name, MARKUP);
        send(name, Map.of(MARKUP, MARKUP), MARKUP);
        api.must(
                "PUT",
                "policies/" + vhost + "/p",
                "{'pattern': '" + name.substring(0, 8) + "', 'definition': {'max-length': 9}}");
        connect(name);
        tab.resize(375, 740);

        assertThat(tab.texts("nav a")).hasSizeGreaterThan(10);
        for (String section : tab.texts("nav a")) {
            tab.press(section);
            tab.shows("h1", section);
            checkPage(section);
        }
        open("exchanges", name);
        tab.shows("main table", MARKUP);
        checkPage("one exchange");
        open("queues", name);
        tab.shows(".views pre", MARKUP);
        checkPage("one queue");
        pressAndConfirm("Purge", name);
    }

    private void checkPage(String title) throws IOException {
        tab.hasCount("main [aria-busy]", 0);
        savePicture("phone " + title);
        assertThat(tab.texts("main img, main .stale")).as(title).isEmpty();
        assertThat(tab.evaluate("document.documentElement.scrollWidth").asInt())
                .as("the width of " + title)
                .isLessThanOrEqualTo(375);
    }

    @Test
    void oneOfTenThousandQueuesIsFoundAndEmptiedByKeyboardAlone() throws Exception {
        api.load(IntStream.range(0, 10_000)
                .mapToObj(each -> "{'vhost': '" + vhost + "', 'name': 'q" + each + "', 'durable': true}")
                .collect(joining(",", "{'queues': [", "]}")));
        send("q9876", null, "first", "second");
        open("map");
        tab.shows(".map", "q9876");
        tab.shows("main", "more are left out");

        open("queues");
        tab.shows(".pager", "10,000 queues, page 1 of 200");
        tab.type("/q9876");
        tab.hasCount("tbody tr", 1);
        tab.tabTo("q9876");
        tab.type(ENTER);
        tab.shows("main", "second");
        tab.tabTo("Purge");
        tab.type(ENTER);
        tab.shows("dialog", "2 messages");
        tab.type(ESCAPE);
        tab.hasCount("dialog", 0);
        assertThat(channel.messageCount("q9876")).isEqualTo(2);

        tab.type(ENTER);
        tab.shows("dialog", "2 messages");
        tab.tabTo("Purge");
        tab.type(ENTER);
        tab.shows(".notice", "Purged q9876");
        assertThat(channel.messageCount("q9876")).isZero();
    }

    @Test
    void backKeepsAListsFilterAndOrderAndTheRouteTestersInput() throws Exception {
        for (String queue : List.of("eu-1", "eu-2", "us-1")) {
            declare(queue, null);
        }
        channel.queueBind("eu-1", "amq.topic", "eu.#");
        send("eu-2", null, "one");
        open("queues");
        tab.filter("eu");
        tab.press("Ready");
        soon(() -> assertThat(tab.texts("tbody a")).containsExactly("eu-2", "eu-1"));
        tab.press("eu-1");
        tab.shows("h1", "eu-1");
        tab.evaluate("history.back()");
        soon(() -> assertThat(tab.texts("tbody a")).containsExactly("eu-2", "eu-1"));

        open("route", "amq.topic");
        tab.fill("key", "eu.paid\n");
        tab.press("eu-1");
        tab.shows("h1", "eu-1");
        tab.evaluate("history.back()");
        tab.shows("main", "It would reach one queue");
        assertThat(tab.valueOf("key")).isEqualTo("eu.paid");
    }

    @Test
    void aStrayPercentSignOrAnUnknownPageIsExplained() throws Exception {
        declare("100%", null);
        tab.visit(api.url() + "/#/queues/" + vhost + "/100%");
        tab.shows("main", "100%", "No ready messages");

        open("nowhere");
        tab.shows(".notice", "There is no page 'nowhere'");
        open("queues", "missing");
        tab.shows(".banner", "missing");
    }

    @Test
    void theThemeSwitches() {
        String background = "getComputedStyle(document.body).backgroundColor";
        JsonNode before = tab.evaluate(background);

        tab.press("Theme");

        assertThat(tab.evaluate(background)).isNotEqualTo(before);
        tab.evaluate("localStorage.clear()");
    }

    @Test
    void definitionsAreExportedAsAFileAndLoadedFromOne() throws Exception {
        declare("exported", null);
        open("definitions");
        tab.choose("vhost", vhost);
        tab.press("Export");
        soon(() -> {
            try (Stream<Path> files = Files.list(browser.downloads())) {
                assertThat(files).anySatisfy(file -> assertThat(file).content().contains("\"exported\""));
            }
        });

        tab.chooseFile("broken.json", "{\"queues\": [");
        tab.press("Load");
        tab.shows("dialog", "broken.json");
        tab.press("Load");
        tab.shows("dialog .problem", "JSON");
        tab.press("Cancel");
        tab.chooseFile(
                "shop.json", "{\"queues\": [{\"vhost\": \"" + vhost + "\", \"name\": \"loaded\", \"durable\": true}]}");
        pressAndConfirm("Load", "queues: 1");

        assertThat(channel.messageCount("loaded")).isZero();
    }
}
