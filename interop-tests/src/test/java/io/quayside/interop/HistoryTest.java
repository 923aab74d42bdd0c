package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private static final List<String> WORK = List.of(History.WORK);

    private final History history = new History();

    private void receive(String queue, String body) {
        history.received(queue, body, System.nanoTime() + 1);
    }

    @Test
    void aRedeliveryBeforeTheDeleteAndAnUnconfirmedLossAreAllowed() {
        history.confirmed(WORK, "p:1");
        history.sending(WORK, "p:2");
        history.received(History.WORK, "p:1", System.nanoTime() - 1);
        history.received(History.WORK, "p:1", System.nanoTime() - 1);
        history.deleted(History.WORK, "p:1");

        assertThat(history.violations()).isEmpty();
    }

    @Test
    void eachBrokenPromiseIsFound() {
        Stream.of("p:1", "p:2", "p:3").forEach(body -> history.confirmed(WORK, body));
        receive(History.WORK, "stranger:1");
        history.deleted(History.WORK, "p:2");
        receive(History.WORK, "p:2");
        receive(History.WORK, "p:3");
        history.deleted(History.WORK, "p:3");
        history.deleted(History.WORK, "p:3");
        history.sending(History.FAN, "f:1");
        receive("left", "f:1");
        for (String body : List.of("g:2", "g:1")) {
            history.confirmed(List.of(History.FIFO), body);
            receive(History.FIFO, body);
        }

        assertThat(history.violations())
                .extracting(violation -> violation.split(":", 2)[0])
                .containsExactlyInAnyOrder(
                        "lost",
                        "never sent",
                        "back after its delete",
                        "deleted twice",
                        "fanned out by half",
                        "out of order");
    }
}
