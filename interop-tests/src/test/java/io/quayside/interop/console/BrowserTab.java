package io.quayside.interop.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** What a user does in a tab, with real key presses and clicks. Each step waits until it is possible. */
final class BrowserTab implements AutoCloseable {
    static final String ENTER = "\uE007";
    static final String TAB = "\uE004";
    static final String ESCAPE = "\uE00C";
    private static final String BACKSPACE = "\uE003";

    /** An open dialog is all that a user can reach. */
    private static final String SCOPE = "([...document.querySelectorAll('dialog[open]')].at(-1) ?? document)";

    private final BidiConnection connection;
    private final String context;

    BrowserTab(Browser browser) {
        connection = browser.connection();
        context = connection
                .call("browsingContext.create", Map.of("type", "tab"))
                .path("context")
                .asText();
        resize(1360, 1000);
    }

    static void soon(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(Long.getLong("patience", 40)))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    void visit(String url) {
        connection.call("browsingContext.navigate", Map.of("context", context, "url", url, "wait", "complete"));
    }

    void resize(int width, int height) {
        connection.call(
                "browsingContext.setViewport",
                Map.of("context", context, "viewport", Map.of("width", width, "height", height)));
    }

    /** The expression finds the values in the array {@code given}. */
    JsonNode evaluate(String expression, Object... given) {
        String script = "(async given => JSON.stringify(await (%s) ?? null))(%s)"
                .formatted(expression, BidiConnection.toJson(given));
        JsonNode outcome = connection.call(
                "script.evaluate",
                Map.of("expression", script, "target", Map.of("context", context), "awaitPromise", true));
        assertThat(outcome.at("/exceptionDetails/text").asText())
                .as("the page's error for %s", List.of(given))
                .isEmpty();
        return BidiConnection.parse(outcome.at("/result/value").asText());
    }

    /** The visible text of each element that the selector finds. */
    List<String> texts(String css) {
        return evaluate("[...document.querySelectorAll(given[0])].map(each => each.innerText ?? each.textContent)", css)
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    String text(String css) {
        return String.join("\n", texts(css));
    }

    void shows(String css, String... texts) {
        soon(() -> assertThat(text(css)).contains(texts));
    }

    void hasCount(String css, int count) {
        soon(() -> assertThat(texts(css)).as(css).hasSize(count));
    }

    String valueOf(String field) {
        return evaluate(SCOPE + ".querySelector(`[name='${given[0]}']`).value", field)
                .asText();
    }

    /** Clicks the last button, link or folded group with this label. */
    void press(String label) {
        clickOn(
                "[...%s.querySelectorAll('button, a, summary')].findLast(each => each.textContent === given[0])"
                        .formatted(SCOPE),
                label);
    }

    /** Clicks in the table's row that has the text. */
    void pressIn(String rowText, String label) {
        clickOn(
                "[...%s.querySelectorAll('tr :is(button, a)')].find(each => each.textContent === given[1]"
                                .formatted(SCOPE)
                        + " && each.closest('tr').textContent.includes(given[0]))",
                rowText,
                label);
    }

    void click(String css) {
        clickOn(SCOPE + ".querySelector(given[0])", css);
    }

    private void clickOn(String element, Object... given) {
        // The place must hold for two frames, because a part of the page that is still loading may move it.
        String locate = """
                (async element => {
                  if (!element) throw new Error('It is not on the page');
                  element.scrollIntoView({ block: 'center', inline: 'nearest' });
                  const { x, y, width, height } = element.getBoundingClientRect();
                  await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
                  const middle = [Math.floor(x + width / 2), Math.floor(y + height / 2)];
                  if (!element.contains(document.elementFromPoint(...middle))) throw new Error('It is hidden');
                  window.wasClicked = false;
                  element.addEventListener('click', () => (window.wasClicked = true), { once: true });
                  return middle;
                })(%s)""".formatted(element);
        soon(() -> {
            JsonNode middle = evaluate(locate, given);
            perform(
                    "pointer",
                    List.of(
                            Map.of("type", "pointerMove", "x", middle.get(0), "y", middle.get(1)),
                            Map.of("type", "pointerDown", "button", 0),
                            Map.of("type", "pointerUp", "button", 0)));
            assertThat(wasClicked()).as("a click on %s", List.of(given)).isTrue();
        });
    }

    private boolean wasClicked() {
        try {
            return evaluate("window.wasClicked").asBoolean(true);
        } catch (AssertionError leavingThePage) {
            return true;
        }
    }

    /** Replaces the field's text. */
    void fill(String field, String keys) {
        replaceText("[name='" + field + "']", keys);
    }

    void filter(String keys) {
        replaceText(".filter", keys);
    }

    private void replaceText(String css, String keys) {
        soon(() -> evaluate("""
                (field => {
                  field.focus();
                  field.select();
                  if (document.activeElement !== field) throw new Error('It is hidden');
                })(%s.querySelector(given[0]))""".formatted(SCOPE), css));
        type(BACKSPACE + keys.replace("\n", ENTER));
    }

    /** A list of options is drawn by the system, where a test cannot click. */
    void choose(String field, String value) {
        soon(() -> assertThat(evaluate("""
                (select => {
                  select.value = given[1];
                  ['input', 'change'].forEach(type => select.dispatchEvent(new Event(type, { bubbles: true })));
                  return select.value;
                })(%s.querySelector(`select[name='${given[0]}']`))""".formatted(SCOPE), field, value).asText())
                .isEqualTo(value));
    }

    void chooseFile(String name, String content) {
        soon(() -> evaluate("""
                (transfer => {
                  transfer.items.add(new File([given[1]], given[0]));
                  document.querySelector('[type=file]').files = transfer.files;
                })(new DataTransfer())""", name, content));
    }

    void type(String keys) {
        perform(
                "key",
                keys.codePoints()
                        .mapToObj(Character::toString)
                        .flatMap(key -> Stream.of("keyDown", "keyUp").map(type -> Map.of("type", type, "value", key)))
                        .toList());
    }

    /** Presses Tab until the focus is on the element with this text, name or label. */
    void tabTo(String label) {
        soon(() -> {
            type(TAB);
            assertThat(evaluate("(each => [each.textContent, each.name, each.ariaLabel])(document.activeElement)"))
                    .anyMatch(each -> each.asText().equals(label));
        });
    }

    private void perform(String device, List<?> actions) {
        connection.call(
                "input.performActions",
                Map.of(
                        "context",
                        context,
                        "actions",
                        List.of(Map.of("type", device, "id", device, "actions", actions))));
    }

    void savePicture(Path file) throws IOException {
        JsonNode picture =
                connection.call("browsingContext.captureScreenshot", Map.of("context", context, "origin", "document"));
        Files.createDirectories(file.getParent());
        Files.write(file, Base64.getDecoder().decode(picture.path("data").asText()));
    }

    /** What the page's scripts have thrown or logged as errors. */
    List<String> errors() {
        return connection.takeEvents().stream()
                .filter(entry -> entry.at("/source/context").asText().equals(context))
                .filter(entry -> entry.path("level").asText().equals("error"))
                .map(entry -> entry.path("text").asText() + " " + entry.at("/stackTrace/callFrames/0"))
                .toList();
    }

    @Override
    public void close() {
        connection.call("browsingContext.close", Map.of("context", context));
    }
}
