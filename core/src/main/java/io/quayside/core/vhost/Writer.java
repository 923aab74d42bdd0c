package io.quayside.core.vhost;

import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.memory.VhostMemory;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Damage;
import io.quayside.core.request.Alarm;
import io.quayside.core.time.Timers;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread's work for a vhost, a turn at a time. Other threads use only {@link #post}, the volatile fields and the directories. */
final class Writer implements Depot.Events {
    private static final int TASKS_A_TURN = 256;
    private static final int TIMERS_A_TURN = 1024;
    private static final long HOUSEKEEPING_MILLIS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(Writer.class);

    private final ConcurrentLinkedQueue<Runnable> inbox = new ConcurrentLinkedQueue<>();
    private final Set<Mailbox> clients = new LinkedHashSet<>();
    private final Courier courier;
    private final Lines lines = new Lines();

    private final String name;
    private final Runnable wake;
    private final Runnable wakeIfPosted;
    private final Journal journal;
    private final Timers timers;
    private final VhostMemory memory;
    private final MemoryAlarm memoryAlarm;
    private final Depot depot;
    private final VhostState state;
    private final Ledger ledger;
    private final Reads reads;
    private final DamagedQueues damagedQueues;
    private final Selection selection;
    private final Dispatcher dispatcher;
    private final DeadLetters deadLetters;
    private final AtLeastOnceForwarding atLeastOnce;
    private final Deadlines deadlines;
    private final Trimming trimming;
    private final Consuming consuming;
    private final Governing governing;
    private final Moving moving;
    private final Publishing publishing;
    private final Desk desk;
    private final Agenda agenda;
    private final CleanStop cleanStop;

    final AtomicLong bytesDuringAlarm = new AtomicLong();

    private volatile @Nullable Alarm alarm;
    private volatile long lastHousekeeping;
    private volatile boolean stopping;

    Writer(VhostSetup setup, Runnable wake) {
        this.name = setup.name();
        this.wake = wake;
        this.wakeIfPosted = () -> {
            if (!inbox.isEmpty()) {
                wake.run();
            }
        };
        this.journal = setup.journal();
        this.timers = new Timers(setup.clock());
        this.memory = new VhostMemory(setup.memory(), name);
        this.memoryAlarm = new MemoryAlarm(memory.queueState);
        this.depot = new Depot(timers, journal, memory, this);
        this.state = new VhostState(depot, setup.reader());
        this.ledger = new Ledger(state, journal, timers);
        this.courier = new Courier(ledger::fence);
        this.reads = new Reads(journal, depot, this::post);

        this.damagedQueues = new DamagedQueues(name, state.names(), depot);
        this.selection = new Selection(setup.reader());
        Namespace names = state.names();
        Lookup lookup = new Lookup(name, names, lines);
        Adoption adoption = new Adoption(names, ledger, lines);
        Exchanges exchanges = new Exchanges(names, ledger, lookup, adoption);
        Queues queues = new Queues(names, ledger, lookup, lines, exchanges, adoption, this::discard);
        IdleQueues idleQueues = new IdleQueues(lines, timers, this::mustNotExpire, queues::delete);
        this.governing = new Governing(names, ledger, idleQueues, clients, timers);
        Topics topics = new Topics(names, ledger, lookup, exchanges);
        Monitor monitor = new Monitor(names, new Firehose(names, name, setup.reader()), timers);
        Importing importing =
                new Importing(names, ledger, lookup, setup.reader(), exchanges, queues, topics, governing);
        TopologyDesk topology = new TopologyDesk(ledger, lookup, exchanges, queues, idleQueues, governing, importing);

        Admission admission = new Admission(lines, names.backlogs(), this::serveNow);
        Routing routing = new Routing(names, setup.reader(), selection, admission);
        Duplicates duplicates = new Duplicates(names, ledger, setup.reader(), timers);
        Enqueuing enqueuing = new Enqueuing(state, ledger, routing, duplicates, depot, timers, journal);
        DeadLetterRouting letters = new DeadLetterRouting(routing, timers);
        Parking parking = new Parking(queues, enqueuing, timers);
        this.atLeastOnce =
                new AtLeastOnceForwarding(names, ledger, letters, admission, enqueuing, parking, this::retry);
        Forwarding forwarding = new Forwarding(letters, admission, enqueuing, parking, atLeastOnce);
        this.publishing =
                new Publishing(state, ledger, lookup, routing, admission, duplicates, enqueuing, forwarding, monitor);

        this.deadLetters = new DeadLetters(ledger, forwarding, depot, reads, timers);
        this.deadlines = new Deadlines(ledger, lines, deadLetters, reads, this::serveNow);
        Deliveries deliveries = new Deliveries(names);
        Attempts attempts = new Attempts(names, ledger, reads, deliveries, timers);
        this.dispatcher = new Dispatcher(
                ledger,
                lines,
                depot,
                reads,
                timers,
                setup.random(),
                deadlines,
                deliveries,
                attempts,
                new Choosing(selection, setup.reader()),
                monitor);
        this.trimming = new Trimming(deadLetters, reads, dispatcher, timers);
        this.consuming = new Consuming(state, ledger, lookup, lines, queues, idleQueues, attempts, timers);
        Settling settling = new Settling(ledger, lookup, lines, deadLetters, trimming, monitor, timers);
        Transactions transactions =
                new Transactions(lookup, routing, publishing, admission, settling, memory.transactions);

        this.moving = new Moving(
                names,
                ledger,
                lookup,
                admission,
                enqueuing,
                depot,
                reads,
                courier,
                timers,
                setup.random(),
                () -> alarm != null);
        AwsDesk aws = new AwsDesk(names, ledger, lookup, queues, idleQueues, topics, moving, reads, deliveries);
        JmsDesk jms = new JmsDesk(
                ledger,
                new Provisions(names, ledger, lookup, lines, exchanges, queues),
                consuming,
                new Browsing(ledger, lookup, depot, reads, selection, deliveries, timers));
        Reporting reporting = new Reporting(name, names, monitor, clients, timers);
        OperatorDesk operator = new OperatorDesk(
                ledger,
                reporting,
                new QueueSurvey(reporting, lines, reads),
                new Explaining(names, lookup, routing),
                names.aws().queues);
        this.desk = new Desk(
                new Guard(names, lookup),
                ledger,
                topology,
                aws,
                jms,
                operator,
                new ClientIds(),
                publishing,
                transactions,
                consuming,
                settling,
                this::catchUp);
        this.agenda = new Agenda(desk, ledger, courier, reads, memory.publishes);
        this.cleanStop = new CleanStop(agenda, ledger, courier, dispatcher, clients);
    }

    void recover() throws IOException {
        journal.recover(new Replay(state, depot, ledger), new Journal.Listener() {
            @Override
            public void committed(long position) {
                post(() -> courier.committed(position));
            }

            @Override
            public void pageDamaged(long pageId) {
                post(() -> damagedQueues.pageIsDamaged(pageId));
            }

            @Override
            public void failed(Throwable cause) {
                post(() -> {
                    throw new IllegalStateException("the journal failed: " + cause, cause);
                });
            }
        });

        deadLetters.resume(state.names().queues());
        state.names().queues().forEach(trimming::watch);
        governing.review();
        moving.resume();
        state.names().backlogs().all().forEach(this::retry);
        consuming.doubtExposedQueues();
        checkpoint();
        keepHouse();
        watchResources();
    }

    void post(Runnable task) {
        inbox.add(task);
        wake.run();
    }

    /**
     * The writer is woken only when that executor has done what it has at hand. A wake-up costs more than a small request,
     * and one then serves all the sockets that were ready together.
     */
    void postFrom(Executor busy, Runnable task) {
        inbox.add(task);
        busy.execute(wakeIfPosted);
    }

    /** Returns how many milliseconds may pass before the next turn, unless something is posted. */
    long turn() {
        timers.readClock();
        runPosted();
        agenda.work();
        catchUp();
        timers.runDue(TIMERS_A_TURN);
        deadlines.work();
        catchUp();
        boolean untidy = depot.tidy();
        state.shrink(ledger.batch());
        boolean checkpointIsDue = journal.wantsCheckpoint(depot.released());
        boolean preparingCheckpoint = checkpointIsDue && depot.prepareCheckpoint(ledger.batch());
        ledger.appendIfDue();
        reads.start();
        if (checkpointIsDue && !preparingCheckpoint) {
            checkpoint();
        }
        watchResources();
        damagedQueues.forgetThosePurged();
        courier.handOver();
        boolean busy = untidy
                || preparingCheckpoint
                || !inbox.isEmpty()
                || agenda.hasWork()
                || lines.anyStirred()
                || deadlines.hasWork()
                || trimming.hasWork()
                || deadLetters.hasWork();
        return busy ? 0 : Math.max(0, timers.nextDeadline() - timers.now());
    }

    private void runPosted() {
        Runnable task;
        for (int i = 0; i < TASKS_A_TURN && (task = inbox.poll()) != null; i++) {
            task.run();
        }
    }

    private void catchUp() {
        deadLetters.work();
        trimming.work();
        dispatcher.work();
        publishing.sendTraces();
    }

    // Through these four methods, the parts that are made first reach those that are made later.

    private void discard(Queue queue) {
        deadLetters.discard(queue);
    }

    private boolean mustNotExpire(Queue queue) {
        return queue.isDamaged()
                || deadlines.isBehindOn(queue)
                || state.names().backlogs().count(queue) > 0;
    }

    private void retry(Queue backlog) {
        new DeadLetterRetryTask(backlog, atLeastOnce, reads, courier, timers).schedule();
    }

    private void serveNow(Queue queue) {
        dispatcher.serveNow(queue);
    }

    private void checkpoint() {
        if (journal.takesOverflow()) {
            consuming.concealIdleQueues();
            Checkpoint checkpoint = state.checkpoint(ledger.batch());
            ledger.append();
            journal.checkpoint(checkpoint);
        }
    }

    private void keepHouse() {
        lastHousekeeping = timers.now();
        journal.keepHouse();
        reads.forgetIdleReaders();
        selection.forget();
        aws().memos.forgetExpired(timers.now());
        state.producers().forgetExpired(timers.now());
        lines.retryThoseWaitingForMemory();
        timers.at(timers.now() + HOUSEKEEPING_MILLIS, this::keepHouse);
    }

    private void watchResources() {
        depot.reportMemory(aws().memos.heapBytes());
        boolean lowOnMemory = memoryAlarm.update(timers.now());
        Alarm now = journal.isShortOfSpace() ? Alarm.DISK : lowOnMemory ? Alarm.MEMORY : null;
        if (now != alarm) {
            bytesDuringAlarm.set(0);
            alarm = now;
            if (now == null) {
                LOG.info("Vhost '{}' takes messages again", name);
            } else {
                LOG.warn("Vhost '{}' is {}: publishers wait until consumers make room", name, now.text());
            }
            // An empty result makes each door look at the alarm.
            clients.forEach(mailbox -> mailbox.add(() -> {}, 0));
        }
    }

    @Nullable
    Alarm alarm() {
        return alarm;
    }

    List<Damage> damage() {
        return damagedQueues.all();
    }

    long lastHousekeeping() {
        return lastHousekeeping;
    }

    /** Holds all that has been decided so far. */
    void snapshot(CompletableFuture<Snapshot> result) {
        ledger.append();
        journal.snapshot(result);
    }

    long topologyVersion() {
        return state.names().version();
    }

    AwsState aws() {
        return state.names().aws();
    }

    VhostMemory memory() {
        return memory;
    }

    Courier courier() {
        return courier;
    }

    void connect(Mailbox mailbox) {
        clients.add(mailbox);
    }

    /** Runs {@code absorbed} on the client's thread once the requests no longer take up memory on their way to disk. */
    void serve(Mailbox mailbox, List<Call<?>> calls, Runnable absorbed) {
        agenda.add(mailbox, calls, position -> mailbox.outbox.addUnfenced(position, 0, absorbed));
    }

    void written(Mailbox mailbox, long bytes) {
        mailbox.unwritten.add(-bytes);
        mailbox.stalled.forEach(lines::join);
        mailbox.stalled.clear();
        if (bytes > Window.NARROW_BYTES) {
            lines.retryThoseWaitingForMemory();
        }
    }

    /** Runs {@code absorbed} once all that the client sent is on disk. */
    void disconnect(Mailbox mailbox, Runnable absorbed) {
        agenda.add(mailbox, List.of(), position -> {
            clients.remove(mailbox);
            if (cleanStop.hasToldClients()) {
                desk.dismiss(mailbox);
            } else {
                desk.disconnect(mailbox);
            }
            courier.whenCommitted(ledger.position(), absorbed);
        });
    }

    /** Any thread may call it. Turns should follow until {@link #isReadyToStop}, and then {@link #stop}. */
    void beginStop(String reason) {
        stopping = true;
        post(() -> cleanStop.begin(reason));
    }

    boolean isStopping() {
        return stopping;
    }

    boolean isReadyToStop() {
        return cleanStop.isComplete() || journal.isHalted();
    }

    long requestsDecided() {
        return agenda.decided();
    }

    /** Ends every session, stores the state, and releases the results that were waiting for the disk. */
    void stop(String reason) throws IOException {
        timers.readClock();

        // What the doors have already handed over, acknowledgements above all, still counts.
        for (int waiting = inbox.size(); waiting > 0; waiting--) {
            inbox.remove().run();
        }
        while (agenda.hasWork()) {
            agenda.work();
            state.shrink(ledger.batch());
        }
        clients.forEach(desk::dismiss);
        checkpoint();
        journal.close();
        while (!inbox.isEmpty()) {
            runPosted();
        }
        courier.handOver();
        abandon(reason);
    }

    /** Tells the clients that it is over. Whatever is not yet committed is never released. */
    void abandon(String reason) {
        clients.forEach(mailbox -> mailbox.client.stop(reason));
        clients.clear();
        memory.close();
    }

    @Override
    public void stirred(Queue queue) {
        lines.stir(queue);
        trimming.watch(queue);
    }

    @Override
    public void entryDue(Queue queue, Entry entry) {
        deadlines.entryDue(queue, entry);
    }

    @Override
    public void groupReleased(Queue queue, long messageId) {
        lines.offerAgainFrom(queue, messageId);
    }

    @Override
    public void pageDue(Page page) {
        deadlines.pageDue(page);
    }

    @Override
    public void damaged(Queue queue, String what) {
        damagedQueues.add(queue, what);
        consuming.turnAwayAll(queue, DamagedQueues.refusal(name, queue));
    }
}
