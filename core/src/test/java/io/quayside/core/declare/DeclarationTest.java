package io.quayside.core.declare;

import static io.quayside.core.api.Refusal.Reason.CONFLICT;
import static io.quayside.core.api.Refusal.Reason.INVALID;
import static io.quayside.core.topology.QueueSetting.MAX_PRIORITY;
import static io.quayside.core.topology.QueueSetting.MESSAGE_TTL;
import static io.quayside.core.topology.QueueSetting.VISIBILITY_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Request;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclarationTest extends VhostTest {
    private QueueDefinition declare(QueuePreset preset, Object... settings) {
        return vhost.ask(new Request.DeclareQueue(QueueDefinition.durable("q", preset, TestVhost.settings(settings))))
                .definition();
    }

    @Test
    void withinAmqpEveryArgumentMustAgree() {
        declare(QueuePreset.DECLARED, MAX_PRIORITY, 5);

        assertRefused(
                CONFLICT,
                "inequivalent arg 'x-max-priority' for queue 'q' in vhost '/': received none but current is the value '5' of type 'long'",
                () -> declare(QueuePreset.DECLARED));
    }

    @Test
    void withinSqsOnlyWhatIsStatedMustAgreeAndDefaultsCount() {
        declare(QueuePreset.MANAGED, VISIBILITY_TIMEOUT, 5000);

        assertThat(declare(QueuePreset.MANAGED, MESSAGE_TTL, QueueDefinition.DEFAULT_RETENTION_MILLIS)
                        .stated(MESSAGE_TTL))
                .isNull();
        assertRefused(CONFLICT, "x-visibility-timeout", () -> declare(QueuePreset.MANAGED, VISIBILITY_TIMEOUT, 30_000));
    }

    @Test
    void aSettingThatOnlyTheOtherProtocolStatesTakesEffectAndLasts() {
        declare(QueuePreset.DECLARED, MAX_PRIORITY, 5);
        declare(QueuePreset.MANAGED, VISIBILITY_TIMEOUT, 5000);
        vhost.crash();

        assertThat(declare(QueuePreset.DECLARED, MAX_PRIORITY, 5).number(VISIBILITY_TIMEOUT))
                .isEqualTo(5000);
        assertRefused(CONFLICT, "x-visibility-timeout", () -> declare(QueuePreset.MANAGED, VISIBILITY_TIMEOUT, 6000));
    }

    @ParameterizedTest
    @CsvSource({"DECLARED, MANAGED", "MANAGED, DECLARED"})
    void anotherProtocolCannotStartToLoseMessages(QueuePreset maker, QueuePreset other) {
        declare(maker);

        for (String setting :
                List.of("x-message-ttl", "x-expires", "x-max-length", "x-max-length-bytes", "x-delivery-limit")) {
            assertRefused(CONFLICT, setting, () -> declare(other, setting, 60_000));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "x-max-length, many",
        "x-max-age, 5D",
        "x-overflow, drop-tail",
        "x-queue-type, lazy",
        "x-message-ttl, soon",
        "x-dead-letter-routing-key, alone"
    })
    void aSettingThatWouldNotWorkIsRefusedByName(String name, String value) {
        assertRefused(INVALID, "invalid arg '" + name + "'", () -> declare(QueuePreset.DECLARED, name, value));
    }
}
