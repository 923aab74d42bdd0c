package io.quayside.core.tenant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.api.Refusal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TenantLedgerTest {
    private long now = 1_700_000_000_000L;
    private Catalog catalog = Catalog.EMPTY;
    private final TenantLedger ledger = node();

    private TenantLedger node() {
        return new TenantLedger(() -> catalog, () -> Instant.ofEpochMilli(now));
    }

    private void limit(TenantLimit limit, String tenant, long value) {
        catalog = catalog.withLimits(List.of(TenantLimits.Setting.of(limit, tenant, value)));
    }

    private static int publishUntilRefused(TenantLedger node) {
        int passed = 0;
        while (node.tryPublish("ann", 1).isEmpty()) {
            passed++;
        }
        return passed;
    }

    @Test
    void aLimitCountsTheConnectionsThatWereOpenBeforeItWasSet() {
        TenantConnection first = ledger.connect("ann", "v");
        limit(TenantLimit.VHOST_CONNECTIONS, "v", 1);

        assertThatThrownBy(() -> ledger.connect("bob", "v"))
                .hasMessageEndingWith("connection limit (1) is reached (vhost limit max-connections)");
        ledger.connect("bob", "other");
        first.close();
        first.close();

        ledger.connect("bob", "v");
        assertThatThrownBy(() -> ledger.connect("ann", "v")).isInstanceOf(Refusal.class);
    }

    @Test
    void aUsersChannelsCountAcrossVhostsUntilTheirConnectionCloses() {
        limit(TenantLimit.USER_CHANNELS, "ann", 2);
        TenantConnection one = ledger.connect("ann", "v");
        TenantConnection other = ledger.connect("ann", "w");
        assertThat(List.of(one.openChannel(), one.openChannel())).allMatch(Optional::isEmpty);

        assertThat(other.openChannel().orElseThrow()).endsWith("limit of 2 (user limit max-channels)");
        one.close();
        one.closeChannel();

        assertThat(List.of(other.openChannel(), other.openChannel())).allMatch(Optional::isEmpty);
        assertThat(other.openChannel()).isPresent();
        assertThat(ledger.usage(List.of())).contains(new LimitUsage(TenantLimit.USER_CHANNELS, "ann", 2, 2));
    }

    @Test
    void aUsersConnectionsOnAnotherNodeCountUntilThatNodeIsLost() {
        limit(TenantLimit.USER_CONNECTIONS, "ann", 1);
        TenantLedger other = node();
        other.connect("ann", "w");
        ledger.acceptReport("b", other.report());

        assertThatThrownBy(() -> ledger.connect("ann", "v")).hasMessageEndingWith("(user limit max-connections)");
        ledger.keepReportsOf(Set.of());

        assertThat(ledger.connect("ann", "v").openChannel()).isEmpty();
    }

    @Test
    void aRateAllowsOneSecondsBurstHoweverLongTheUserWasIdle() {
        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 100);
        assertThat(publishUntilRefused(ledger)).isEqualTo(100);

        now += 250;
        assertThat(publishUntilRefused(ledger)).isEqualTo(25);
        now += 750;
        assertThat(ledger.usage(List.of())).contains(new LimitUsage(TenantLimit.USER_PUBLISH_RATE, "ann", 125, 2));
        now += 60_000;
        assertThat(publishUntilRefused(ledger)).isEqualTo(100);
        assertThat(ledger.tryPublish("bob", 1000)).isEmpty();
    }

    @Test
    void aPublisherThatWaitsKeepsToTheRateThoughItReconnectsAndLeavesRoomForOneThatCannot() {
        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 100);
        long start = now;

        for (int i = 0; i < 1051; i++) {
            try (TenantConnection connection = ledger.connect("ann", "v")) {
                now += connection.reservePublish(now);
            }
        }

        assertThat(now - start).isBetween(9990L, 10_000L);
        assertThat(ledger.tryPublish("ann", 1)).isEmpty();
    }

    @Test
    void aBatchLargerThanTheRatePassesAndIsPaidForUnlessTheLimitChanges() {
        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 1);
        assertThat(ledger.tryPublish("ann", 10)).isEmpty();

        now += 9000;
        assertThat(ledger.tryPublish("ann", 1).orElseThrow()).endsWith("(user limit max-publish-rate)");
        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 2);

        assertThat(publishUntilRefused(ledger)).isEqualTo(2);
    }

    @Test
    void twoNodesTogetherKeepToOneRate() {
        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 100);
        TenantLedger other = node();
        int passed = 0;

        for (int poll = 0; poll < 500; poll++, now += 200) {
            ledger.acceptReport("b", other.report());
            other.acceptReport("a", ledger.report());
            passed += publishUntilRefused(ledger) + publishUntilRefused(other);
        }

        assertThat(passed).isBetween(10_000, 10_200);
    }

    @Test
    void aRateThatIsSetAgainChargesNoMessagesOfTheEarlierLimit() {
        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 10_000);
        TenantLedger other = node();
        other.connect("ann", "w");
        publishUntilRefused(other);
        catalog = Catalog.EMPTY;
        ledger.acceptReport("b", other.report());

        limit(TenantLimit.USER_PUBLISH_RATE, "ann", 100);
        ledger.acceptReport("b", other.report());

        assertThat(publishUntilRefused(ledger)).isEqualTo(100);
    }

    @Test
    void nothingIsKeptOfAUserWhoHasNoConnectionAndNoLimit() {
        limit(TenantLimit.USER_CONNECTIONS, "ann", 5);
        ledger.connect("ann", "v").close();
        ledger.connect("a name from a token", "v").close();

        catalog = Catalog.EMPTY;
        assertThat(ledger.usage(List.of())).extracting(LimitUsage::tenant).containsOnly("ann");
        ledger.forgetClearedLimits();

        assertThat(ledger.usage(List.of())).isEmpty();
    }
}
