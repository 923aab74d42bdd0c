package io.quayside.core.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.message.Value;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditTrailTest {
    private long now;
    private final AuditTrail trail = new AuditTrail(() -> Instant.ofEpochMilli(now));

    private void refuse(String host, int times) {
        for (int i = 0; i < times; i++) {
            trail.recordRefusedLogin(new Actor("u" + i, host, "p"), "wrong");
        }
    }

    private Map<String, String> skippedByHost() {
        return trail.latest().stream()
                .filter(event -> event.action().key().equals("refusals.skipped"))
                .collect(Collectors.toMap(
                        event -> event.actor().host(),
                        event -> event.action().details().get("count").show()));
    }

    @Test
    void aFloodFromOneHostIsCountedAndHidesNeitherOtherHostsNorChanges() {
        refuse("flood", 5000);
        refuse("quiet", 1);
        trail.record(new Actor("u", "flood", "p"), AuditAction.of("queue.deleted"));
        assertThat(trail.latest()).hasSize(AuditTrail.REFUSALS_PER_HOST + 2);

        now += 60_000;
        refuse("flood", 1);

        assertThat(skippedByHost()).isEqualTo(Map.of("flood", "4980"));
        assertThat(trail.latest()).hasSize(AuditTrail.REFUSALS_PER_HOST + 4);
    }

    @Test
    void aFloodFromManyHostsTakesAFixedNumberOfLines() {
        IntStream.range(0, 5000).forEach(host -> refuse("h" + host, 1));
        trail.flush();

        assertThat(trail.latest()).hasSize(AuditTrail.REFUSALS_IN_ALL + 1);
        assertThat(skippedByHost()).isEqualTo(Map.of(FloodLimiter.OTHER_HOSTS, "4900"));
    }

    @Test
    void onlyTheLatestEventsAreKept() {
        IntStream.rangeClosed(0, AuditTrail.KEPT_EVENTS)
                .forEach(i -> trail.record(Actor.SERVER, AuditAction.of("k" + i)));

        assertThat(trail.latest()).hasSize(AuditTrail.KEPT_EVENTS);
        assertThat(trail.latest().get(0).action().key()).isEqualTo("k1");
    }

    @Test
    void longTextIsCutBetweenCharacters() {
        String name = "\uD83D\uDE00".repeat(10_000);
        trail.recordRefusedLogin(new Actor(name, "h", "p"), name);

        assertThat(trail.latest().get(0).fields().values()).map(Value::show).allSatisfy(text -> {
            assertThat(text).hasSizeLessThanOrEqualTo(AuditAction.MAX_VALUE_LENGTH);
            assertThat(UTF_8.newEncoder().canEncode(text)).isTrue();
        });
    }
}
