package io.quayside.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTreeTest {
    private static final long MIB = 1 << 20;
    private static final long HEAP = 256 * MIB;
    private static final long STEP = 16 << 10;

    private final MemoryPlan plan = MemoryPlan.ofHeap(HEAP);
    private final MemoryTree tree = new MemoryTree(plan);

    private static MemoryAccount fill(MemoryAccount account) {
        while (account.bytes() + STEP <= account.allowance()) {
            account.add(STEP);
        }
        return account;
    }

    private void exhaustTheCommonPool() {
        List<VhostMemory> greedy =
                Stream.generate(() -> new VhostMemory(tree, "greedy")).limit(10).toList();
        for (VhostMemory vhost : greedy) {
            fill(vhost.queueState);
            fill(vhost.topology);
        }
        assertThat(tree.freeCommonBytes()).isLessThan(plan.commonBytes() / 15);
    }

    private long heldBytes() {
        return Stream.of(Budget.values())
                .filter(budget -> !budget.isCache())
                .mapToLong(tree::usedBytes)
                .sum();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void whateverOrderAccountsFillAndEmptyInTheirSumFitsTheHeap(long seed) {
        Random random = new Random(seed);
        List<MemoryAccount> held = new ArrayList<>();
        List<MemoryAccount> caches = new ArrayList<>();
        for (Budget budget : Budget.values()) {
            for (int vhost = random.nextInt(40); vhost >= 0; vhost--) {
                (budget.isCache() ? caches : held).add(tree.open(budget, "v" + vhost));
            }
        }

        for (int step = 0; step < 500; step++) {
            MemoryAccount account = held.get(random.nextInt(held.size()));
            account.set(random.nextInt(4) == 0 ? 0 : Math.max(account.bytes(), account.allowance()));
            caches.forEach(cache -> cache.set(cache.allowance()));

            long cachedBytes = caches.stream().mapToLong(MemoryAccount::bytes).sum();
            assertThat(heldBytes() + cachedBytes).isLessThanOrEqualTo(plan.totalBytes());
        }

        held.forEach(MemoryAccount::close);
        assertThat(heldBytes()).isZero();
        assertThat(tree.freeCommonBytes()).isEqualTo(plan.commonBytes());
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "QUEUE_STATE")
    void aBudgetThatIsAloneReachesItsLimit(Budget budget) {
        assertThat(tree.open(budget).allowance()).isEqualTo(plan.limitBytes(budget));
    }

    @Test
    void aVhostThatHasFilledALimitLeavesTheNextOneAnEvenPart() {
        MemoryAccount first = fill(tree.open(Budget.DELIVERIES, "first"));
        MemoryAccount second = tree.open(Budget.DELIVERIES, "second");
        for (int idle = 0; idle < 100; idle++) {
            tree.open(Budget.DELIVERIES, "idle" + idle);
        }

        assertThat(first.tryAdd(MIB)).isFalse();
        assertThat(second.allowance()).isEqualTo(plan.limitBytes(Budget.DELIVERIES) / 2);
        assertThat(second.tryAdd(16 * MIB)).isTrue();
        assertThat(first.isOverAllowance()).isTrue();
    }

    @Test
    void anAccountThatHoldsLittleHasRoomWhenOthersHaveTakenAllTheyCan() {
        for (int idle = 0; idle < 500; idle++) {
            tree.open(Budget.QUEUE_STATE, "idle" + idle);
        }
        MemoryAccount modest = tree.open(Budget.QUEUE_STATE, "modest");
        exhaustTheCommonPool();

        assertThat(modest.allowance()).isGreaterThanOrEqualTo(plan.reservedBytes(Budget.QUEUE_STATE) / 16);
        assertThat(tree.open(Budget.CONNECTIONS).allowance()).isGreaterThanOrEqualTo(8 * MIB);
    }

    @Test
    void manySmallAccountsGoOnPastTheReservationUntilTheCommonPoolIsEmpty() {
        List<MemoryAccount> small = Stream.generate(() -> tree.open(Budget.TOPOLOGY, "small"))
                .limit(1000)
                .toList();
        exhaustTheCommonPool();

        small.forEach(MemoryTreeTest::fill);

        assertThat(small.get(10).bytes()).isEqualTo(plan.reservedBytes(Budget.TOPOLOGY) / 16);
        assertThat(small.get(999).bytes()).isZero();
        assertThat(heldBytes()).isLessThanOrEqualTo(plan.totalBytes());
    }

    @Test
    void theLargestMessageStillPassesOneAtATimeWhenTheCommonPoolIsEmpty() {
        MemoryAccount deliveries = tree.open(Budget.DELIVERIES, "modest");
        exhaustTheCommonPool();

        assertThat(deliveries.tryAdd(HEAP / 16)).isTrue();
        assertThat(deliveries.tryAdd(HEAP / 16)).isFalse();
    }

    @Test
    void cachesGiveWayToWhatCannotBeFreed() {
        MemoryAccount state = tree.open(Budget.QUEUE_STATE, "v");
        long allowanceBefore = state.allowance();
        MemoryAccount cache = fill(tree.open(Budget.BODY_CACHE, "v"));

        assertThat(state.allowance()).isEqualTo(allowanceBefore);
        fill(state);
        assertThat(cache.isOverAllowance()).isTrue();
    }

    @Test
    void aClosedVhostHoldsNothingWhateverItsClientsGiveBackLater() {
        VhostMemory gone = new VhostMemory(tree, "gone");
        VhostMemory staying = new VhostMemory(tree, "staying");
        gone.publishes.add(20 * MIB);
        staying.publishes.add(MIB);

        gone.close();
        gone.publishes.add(-20 * MIB);

        assertThat(tree.usedBytes(Budget.PUBLISHES)).isEqualTo(MIB);
        assertThat(tree.usedBytesByVhost()).isEqualTo(Map.of("staying", MIB + VhostMemory.EMPTY_VHOST_BYTES));
    }

    @Test
    void anOrdinaryRequestIsNotChargedAndALargeOneGivesAllBack() {
        MemoryAccount account = tree.open(Budget.MANAGEMENT);
        MemoryClaim large = new MemoryClaim(account, STEP);
        assertThat(large.tryAdd(account.limit() + STEP)).isTrue();

        MemoryClaim ordinary = new MemoryClaim(account, STEP);
        assertThat(ordinary.tryAdd(STEP)).isTrue();
        assertThat(ordinary.tryAdd(1)).isFalse();

        large.release();
        ordinary.release();
        assertThat(account.bytes()).isZero();
    }
}
