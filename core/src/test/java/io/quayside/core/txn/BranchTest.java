package io.quayside.core.txn;

import static io.quayside.core.testing.TestVhost.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.BranchId;
import io.quayside.core.api.BranchResult;
import io.quayside.core.api.BranchResult.Outcome;
import io.quayside.core.api.BranchStatus;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.disk.Encryption;
import io.quayside.core.engine.VhostSalvage;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.Publishes;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueSetting;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BranchTest extends VhostTest {
    private static final BranchId XID = new BranchId(-7, "01ff", "");
    private static final long TIMEOUT_MILLIS = 60_000;
    private static final RedeliveryBackoff BACKOFF = new RedeliveryBackoff(1000, 60_000, 3);

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_CACHES;
    }

    @BeforeEach
    void declare() {
        vhost.declare("in");
        vhost.declare("out");
    }

    private Outcome outcome(Request<BranchResult> request) {
        return vhost.ask(request).outcome();
    }

    private TestVhost.Client start(BranchId id, boolean joins) {
        TestVhost.Client client = vhost.connect();
        assertThat(client.ask(new Request.StartBranch(id, joins, TIMEOUT_MILLIS, BACKOFF)))
                .isEqualTo(BranchResult.DONE);
        return client;
    }

    /** Receives one message from the queue, if it has one, and sends the others. */
    private TestVhost.Client work(String from, Message... sends) {
        TestVhost.Client client = start(XID, false);
        client.get(from);
        Stream.of(sends).forEach(message -> client.tell(Publishes.transactional(message)));
        assertThat(client.ask(new Request.EndBranch(null))).isEqualTo(BranchResult.DONE);
        return client;
    }

    private void prepare(String from, Message... sends) {
        TestVhost.Client client = work(from, sends);
        assertThat(outcome(new Request.PrepareBranch(XID))).isEqualTo(Outcome.DONE);
        client.disconnect();
    }

    private void prepareOrderAndReceipt() {
        vhost.publish("in", "order");
        prepare("in", vhost.persistent("out", "receipt"));
    }

    private void end(boolean commits) {
        assertThat(outcome(commits ? new Request.CommitBranch(XID, false) : new Request.RollBackBranch(XID)))
                .isEqualTo(Outcome.DONE);
    }

    private List<BranchStatus> branches() {
        return vhost.ask(new Request.ListBranches(null, 10));
    }

    private List<String> drain(String queue) {
        return bodies(vhost.drain(queue));
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aPreparedBranchHidesItsWorkThroughRestartsPurgesAndReclaiming(boolean byCrash, boolean commits)
            throws Exception {
        prepareOrderAndReceipt();
        long preparedAt = vhost.now;
        for (int round = 0; round < 3; round++) {
            vhost.restart(byCrash);
            vhost.publish(IntStream.range(0, 300)
                    .mapToObj(n -> vhost.persistent(n % 2 == 0 ? "in" : "out", "x".repeat(1000))));
            vhost.ask(new Request.PurgeQueue("in", true));
            assertThat(drain("out")).hasSize(150);
            vhost.pass(2 * TIMEOUT_MILLIS);
            assertThat(vhost.receive("in", 10, 1000)).isEmpty();
            assertThat(branches())
                    .containsExactly(new BranchStatus(
                            XID, "", preparedAt, BranchStatus.State.IN_DOUBT, 1, 1, List.of("in", "out")));
        }
        assertThat(vhost.bytesOnDisk())
                .as("less than was written, so segments were reclaimed")
                .isLessThan(900_000);

        end(commits);
        vhost.restart(byCrash);

        assertThat(List.of(drain("in"), drain("out")))
                .isEqualTo(commits ? List.of(List.of(), List.of("receipt")) : List.of(List.of("order"), List.of()));
        assertThat(branches()).isEmpty();
    }

    @Test
    void aPrepareIsAnsweredOnlyOnceItIsOnDisk() {
        TestVhost.Client client = work("in", vhost.persistent("out", "receipt"));
        vhost.diskStalled = true;
        TestVhost.Answer<BranchResult> answer = client.start(new Request.PrepareBranch(XID));
        vhost.run();
        assertThat(answer.hasCome()).isFalse();

        vhost.crash();

        assertThat(branches()).isEmpty();
        assertThat(drain("out")).isEmpty();
    }

    @Test
    void aPeekDoesNotFindAPreparedSend() {
        Message receipt = vhost.persistent("out", "receipt");
        prepare("in", receipt);
        assertThat(vhost.ask(new Request.Peek("out", receipt.uuid()))).isEmpty();

        end(true);

        assertThat(vhost.ask(new Request.Peek("out", receipt.uuid()))).isPresent();
    }

    @Test
    void aPreparedSendKeepsItsRoomInAQueueThatRejectsOverflow() {
        vhost.declare("small", "x-max-length", 1, "x-overflow", "reject-publish");
        prepare("in", vhost.persistent("small", "prepared"));

        assertThat(vhost.ask(new Request.Publish(vhost.persistent("small", "later")))
                        .outcome())
                .isEqualTo(PublishOutcome.QUEUE_FULL);
        end(true);
        assertThat(drain("small")).containsExactly("prepared");
    }

    @Test
    void anIdleConsumerMakesNoRoomForPreparedSends() {
        vhost.declare("small", "x-max-length", 1, "x-overflow", "reject-publish");
        vhost.connect().consume("small", true, 0);
        work("in", vhost.persistent("small", "1"), vhost.persistent("small", "2"));

        assertThat(outcome(new Request.PrepareBranch(XID))).isEqualTo(Outcome.ROLLED_BACK);
    }

    @Test
    void anOperatorsCommitIsDeliveredOnlyOnceItIsOnDisk() {
        prepareOrderAndReceipt();
        TestVhost.RecordingConsumer consumer = vhost.connect().consume("out", true, 0);
        vhost.publish("out", "other");
        vhost.diskStalled = true;
        vhost.connect().tell(new Request.DecideBranch(XID, true));
        vhost.run();
        assertThat(consumer.bodies()).containsExactly("other");

        vhost.diskStalled = false;
        vhost.pass(100);

        assertThat(consumer.bodies()).containsExactly("other", "receipt");
    }

    @Test
    void aBranchThatNobodyAsksAboutIsDroppedLongAfterItsTimeout() {
        work("in");
        vhost.pass(TIMEOUT_MILLIS);
        for (int minute = 0; minute < 10; minute++) {
            vhost.pass(60_000);
        }

        assertThat(outcome(new Request.PrepareBranch(XID))).isEqualTo(Outcome.UNKNOWN);
    }

    @Test
    void aFullQueueRollsTheBranchBackAtThePrepare() {
        vhost.declare("small", "x-max-length", 1, "x-overflow", "reject-publish");
        vhost.publish("small", "first");
        vhost.publish("in", "order");
        work("in", vhost.persistent("small", "second"));

        BranchResult result = vhost.ask(new Request.PrepareBranch(XID));

        assertThat(result.outcome()).isEqualTo(Outcome.ROLLED_BACK);
        assertThat(result.detail()).contains("queue 'small'", "is full");
        assertThat(drain("in")).containsExactly("order");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyACommitUsesUpADeduplicationId(boolean commits) throws Exception {
        vhost.create("q.fifo", QueueSetting.FIFO, true);
        prepare("in", vhost.withHeaders(Route.toQueue("q.fifo"), "group=g,id=1", "first try"));
        vhost.restart();
        end(commits);

        prepare("in", vhost.withHeaders(Route.toQueue("q.fifo"), "group=g,id=1", "second try"));
        end(true);

        assertThat(drain("q.fifo")).containsExactly(commits ? "first try" : "second try");
    }

    @Test
    void aFifoGroupWaitsBehindAPreparedReceive() {
        vhost.create("q.fifo", QueueSetting.FIFO, true);
        vhost.publish(Stream.of("1", "2").map(n -> vhost.withHeaders(Route.toQueue("q.fifo"), "group=g,id=" + n, n)));
        prepare("q.fifo");
        vhost.crash();
        assertThat(drain("q.fifo")).isEmpty();

        TestVhost.RecordingConsumer waiting = vhost.connect().consume("q.fifo", true, 0);
        end(true);

        assertThat(waiting.bodies()).containsExactly("2");
    }

    @Test
    void aDelayOutlastsTheCommit() throws Exception {
        TestVhost.Client client = start(XID, false);
        client.tell(new Request.Publish(
                vhost.persistent("out", "late"),
                PublishOptions.DEFAULT.withDelay(5000).in(PublishOptions.Transaction.JOIN)));
        client.ask(new Request.EndBranch(null));
        vhost.ask(new Request.PrepareBranch(XID));
        vhost.restart();
        end(true);
        assertThat(drain("out")).isEmpty();

        vhost.pass(5000);

        assertThat(drain("out")).containsExactly("late");
    }

    @Test
    void rollbacksBackOffAndThenDeadLetterEvenAfterARestart() {
        vhost.declare("work", "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "out");
        vhost.publish("work", "poison");
        for (long delay : new long[] {0, 1000}) {
            prepare("work");
            vhost.crash();
            end(false);
            assertThat(vhost.status("work").ready()).isEqualTo(delay == 0 ? 1 : 0);
            vhost.pass(delay);
        }

        work("work");
        end(false);

        assertThat(drain("work")).isEmpty();
        assertThat(drain("out")).containsExactly("poison");
    }

    @Test
    void workOfTwoConnectionsCommitsTogetherInOnePhase() {
        vhost.publish("in", "order");
        work("in");
        TestVhost.Client second = start(XID, true);
        second.tell(Publishes.transactional(vhost.persistent("out", "receipt")));
        assertThat(outcome(new Request.CommitBranch(XID, true))).isEqualTo(Outcome.WRONG_STATE);
        second.ask(new Request.EndBranch(null));

        assertThat(outcome(new Request.CommitBranch(XID, true))).isEqualTo(Outcome.DONE);

        vhost.crash();
        assertThat(List.of(drain("in"), drain("out"))).containsExactly(List.of(), List.of("receipt"));
    }

    @Test
    void losingEitherConnectionRollsBackABranchThatIsNotPrepared() {
        vhost.publish("in", "order");
        work("in");

        start(XID, true).disconnect();

        assertThat(drain("in")).containsExactly("order");
        assertThat(outcome(new Request.PrepareBranch(XID))).isEqualTo(Outcome.ROLLED_BACK);
        assertThat(outcome(new Request.RollBackBranch(XID))).isEqualTo(Outcome.UNKNOWN);
    }

    @Test
    void aBranchThatIsNotPreparedInTimeIsRolledBack() {
        vhost.publish("in", "order");
        work("in", vhost.persistent("out", "receipt"));

        vhost.pass(TIMEOUT_MILLIS);

        assertThat(drain("in")).containsExactly("order");
        assertThat(outcome(new Request.CommitBranch(XID, true))).isEqualTo(Outcome.TIMED_OUT);
        assertThat(drain("out")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void anOperatorsDecisionIsReportedUntilItIsForgotten(boolean byCrash, boolean commits) throws Exception {
        prepareOrderAndReceipt();
        assertThat(outcome(new Request.ForgetBranch(XID))).isEqualTo(Outcome.WRONG_STATE);
        assertThat(outcome(new Request.DecideBranch(XID, commits))).isEqualTo(Outcome.DONE);
        vhost.restart(byCrash);

        assertThat(drain(commits ? "out" : "in")).hasSize(1);
        assertThat(drain(commits ? "in" : "out")).isEmpty();
        assertThat(Stream.of(
                                new Request.CommitBranch(XID, false),
                                new Request.RollBackBranch(XID),
                                new Request.DecideBranch(XID, !commits))
                        .map(this::outcome))
                .containsOnly(commits ? Outcome.HEURISTIC_COMMIT : Outcome.HEURISTIC_ROLLBACK);
        assertThat(vhost.ask(new Request.ReportVhost()).branchesInDoubt()).isZero();

        assertThat(outcome(new Request.ForgetBranch(XID))).isEqualTo(Outcome.DONE);
        vhost.restart(byCrash);
        assertThat(branches()).isEmpty();
    }

    @Test
    void aQueueWithPreparedWorkIsNeitherEmptyNorIdle() {
        vhost.declare("brief", "x-expires", 1000);
        prepare("in", vhost.persistent("brief", "receipt"));

        vhost.pass(5000);

        assertRefused(
                Refusal.Reason.CONFLICT, "not empty", () -> vhost.ask(new Request.DeleteQueue("brief", false, true)));
    }

    @Test
    void aBranchCommitsWhatIsLeftAfterOneOfItsQueuesIsDeleted() {
        prepareOrderAndReceipt();
        vhost.ask(new Request.DeleteQueue("in", false, false));
        vhost.crash();

        end(true);

        assertThat(drain("out")).containsExactly("receipt");
    }

    @Test
    void aTransientSendIsLostInACrashAndLeavesTheRestOfItsBranch() {
        prepare(
                "in",
                vhost.persistent("out", "kept"),
                vhost.message(Route.toQueue("out"), "transient", false, 0, Message.NO_TTL));
        vhost.crash();
        vhost.publish("out", "later");

        end(true);

        assertThat(drain("out")).containsExactly("kept", "later");
    }

    @Test
    void aSalvageKeepsAPreparedBranch(@TempDir Path fresh) throws Exception {
        prepareOrderAndReceipt();
        vhost.restart();
        vhost.close();
        new VhostSalvage(directory, Encryption.NONE, new PlainHeaders(), damage -> {}, loss -> {}).writeTo(fresh);
        vhost = new TestVhost(fresh, memory());
        assertThat(drain("out")).isEmpty();

        end(true);

        assertThat(List.of(drain("in"), drain("out"))).containsExactly(List.of(), List.of("receipt"));
    }
}
