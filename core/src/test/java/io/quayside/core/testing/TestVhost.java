package io.quayside.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.Permission;
import io.quayside.core.access.Principal;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.access.User;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.Request.Fetched;
import io.quayside.core.api.Session;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.disk.Encryption;
import io.quayside.core.engine.VhostInvariants;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.engine.VhostSetup;
import io.quayside.core.journal.FileJournal;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.JournalSizes;
import io.quayside.core.journal.JournalThreads;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.report.SyncTimer;
import io.quayside.core.tenant.DiskUsage;
import io.quayside.core.tenant.TenantLedger;
import io.quayside.core.tenant.VhostQuota;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.NamePattern;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A vhost on real files whose threads, clock and free space the test controls. */
public final class TestVhost implements AutoCloseable {
    public static final MemoryPlan ROOMY = MemoryPlan.ofHeap(64 << 20);

    /** So small that a few hundred messages push bodies and pages out to disk. */
    public static final MemoryPlan TINY_CACHES = ROOMY.withLimit(Budget.BODY_CACHE, 40 << 10)
            .withLimit(Budget.TRANSIENT_CACHE, 40 << 10)
            .withLimit(Budget.PAGE_CACHE, 20 << 10)
            .withLimit(Budget.ENTRY_CACHE, 20 << 10);

    /** So small that a few thousand leases, delays or deduplication ids would raise the alarm if they were not paged. */
    public static final MemoryPlan TINY_QUEUE_STATE = TINY_CACHES
            .withLimit(Budget.PAGE_CACHE, 100 << 10)
            .withLimit(Budget.ENTRY_CACHE, 100 << 10)
            .withLimit(Budget.LEASES, 1 << 20)
            .withLimit(Budget.QUEUE_STATE, 1 << 20);

    public static final long MAX_LEASE_MILLIS = Duration.ofHours(12).toMillis();

    public static final JournalSizes SMALL_FILES = new JournalSizes(64 << 10, 128 << 10, 1 << 20);

    public static final TopicSubscription.Origin ORIGIN = new TopicSubscription.Origin("principal", "topic", "server");
    private static final MetadataChange UNREVISED = new MetadataChange(ResourceMetadata.EMPTY, ResourceMetadata.EMPTY);

    public final PlainHeaders headers = new PlainHeaders();
    final Path directory;
    private final Encryption encryption;
    public long now = 1_700_000_000_000L;
    public final AuditTrail audit = new AuditTrail(() -> Instant.ofEpochMilli(now));
    public long freeBytes = Long.MAX_VALUE;
    public long storedByOthers;
    /** The users and limits that the vhost sees. */
    public final Authenticator users = new Authenticator(Catalog.initial(), false, () -> Instant.ofEpochMilli(now));

    private final TenantLedger tenants = new TenantLedger(users::catalog, () -> Instant.ofEpochMilli(now));
    public boolean diskStalled;
    public boolean readsStalled;
    public boolean diskBroken;
    public int diskReads;
    public VhostRuntime runtime;

    private final Supplier<MemoryTree> memory;
    private final Deque<Runnable> diskWork = new ArrayDeque<>();
    private final Deque<Runnable> clientWork = new ArrayDeque<>();
    private final List<VhostConnection> clients = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private Journal journal;
    private boolean stopping;
    private Client admin;

    /** @param directory null for the in-memory journal */
    public TestVhost(Path directory, MemoryPlan memory) {
        this(directory, Encryption.NONE, memory);
    }

    public TestVhost(Path directory, Encryption encryption, MemoryPlan memory) {
        this(directory, encryption, () -> new MemoryTree(memory));
    }

    public TestVhost(Path directory, MemoryTree shared) {
        this(directory, Encryption.NONE, () -> shared);
    }

    private TestVhost(Path directory, Encryption encryption, Supplier<MemoryTree> memory) {
        this.encryption = encryption;
        this.directory = directory;
        this.memory = memory;
        open();
    }

    private void open() {
        Executor disk = task -> {
            if (stopping) {
                task.run();
            } else {
                diskWork.add(task);
            }
        };
        Executor reader = task -> {
            diskReads++;
            if (!readsStalled) {
                disk.execute(task);
            }
        };
        journal = directory == null
                ? new MemoryJournal()
                : new FileJournal(
                        directory,
                        encryption,
                        SMALL_FILES,
                        new JournalThreads(disk, reader, disk),
                        this::freeSpace,
                        SyncTimer.NONE);
        try {
            runtime = VhostRuntime.open(new VhostSetup(
                    "/",
                    journal,
                    () -> Instant.ofEpochMilli(now),
                    random,
                    headers,
                    new DottedAliases(),
                    memory.get(),
                    audit,
                    new VhostQuota(
                            "/",
                            tenants,
                            () -> new DiskUsage(
                                    storedByOthers + (runtime == null ? 0 : runtime.storedBytes()),
                                    freeBytes - SMALL_FILES.reserveBytes()))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        admin = connect();
    }

    public static VhostQuota unlimitedQuota() {
        return new VhostQuota(
                "/", new TenantLedger(() -> Catalog.EMPTY, InstantSource.system()), () -> DiskUsage.ENDLESS);
    }

    private long freeSpace() throws IOException {
        if (diskBroken) {
            throw new IOException("the disk is gone");
        }
        return freeBytes;
    }

    /** Runs every thread's work until none has any. */
    public void run() {
        runUntil(() -> false);
        VhostInvariants.check(runtime);
    }

    public void runUntil(BooleanSupplier done) {
        boolean busy = true;
        while (busy && !done.getAsBoolean()) {
            clients.forEach(VhostConnection::flush);
            busy = runtime.turn();
            busy |= runAll(clientWork);
            busy |= !diskStalled && runAll(diskWork);
        }
    }

    private static boolean runAll(Deque<Runnable> work) {
        boolean any = !work.isEmpty();
        while (!work.isEmpty()) {
            work.remove().run();
        }
        return any;
    }

    public void pass(long millis) {
        now += millis;
        run();
    }

    /** Loses whatever the journal's threads have not done yet, and starts again. */
    public void crash() {
        close();
        diskStalled = false;
        readsStalled = false;
        diskBroken = false;
        open();
    }

    public void restart() throws Exception {
        run();
        restartNow();
    }

    public void restart(boolean byCrash) throws Exception {
        if (byCrash) {
            crash();
        } else {
            restart();
        }
    }

    /** Stops cleanly without first letting the writer take a turn. */
    public void restartNow() throws Exception {
        stopping = true;
        runtime.stop();
        stopping = false;
        crash();
    }

    @Override
    public void close() {
        diskWork.clear();
        clientWork.clear();
        clients.clear();
        try {
            journal.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long bytesOnDisk() throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    public Client connect() {
        return new Client(Principal.SERVER);
    }

    /** Adds the user, with every permission. */
    public Client connectAs(String user) {
        users.setCatalog(users.catalog()
                .with(
                        List.of(),
                        List.of(new User(user, PasswordHash.NONE, List.of(), List.of())),
                        List.of(Permission.everything(user, "/"))));
        return new Client(users.principal(user, "/"));
    }

    public void limit(TenantLimit limit, long value) {
        users.setCatalog(users.catalog().withLimits(List.of(TenantLimits.Setting.of(limit, "/", value))));
    }

    public <R> R ask(Request<R> request) {
        return admin.ask(request);
    }

    public void declare(String queue, Object... settings) {
        ask(new Request.DeclareQueue(QueueDefinition.durable(queue, QueuePreset.DECLARED, settings(settings))));
    }

    public void tell(Request<?> request) {
        admin.tell(request);
    }

    public void declareStream(String name, Object... settings) {
        declare(
                name,
                Stream.concat(Stream.of(QueueSetting.QUEUE_TYPE, QueueSetting.STREAM), Stream.of(settings))
                        .toArray());
    }

    /** Reads to the stream's end. */
    public List<Delivery> readStream(String stream, StreamOptions from) {
        Client client = connect();
        RecordingConsumer consumer = new RecordingConsumer();
        ConsumerOptions options = new ConsumerOptions(
                        true, false, 0, Integer.MAX_VALUE, 0, QueueRules.NO_LIMIT, null, false)
                .withStream(from);
        client.ask(new Request.Consume(stream, "reader", options, consumer));
        client.disconnect();
        return consumer.deliveries;
    }

    /** From SQS. */
    public void create(String queue, Object... settings) {
        ask(new Request.CreateQueue(
                QueueDefinition.durable(queue, QueuePreset.MANAGED, settings(settings)), UNREVISED));
    }

    public void configure(String queue, Object... settings) {
        ask(new Request.ConfigureQueue(queue, settings(settings), UNREVISED));
    }

    public void createTopic(String name) {
        ask(new Request.CreateTopic(name, UNREVISED));
    }

    public void subscribe(String topic, String queue, boolean raw, String filter, String redriveQueue) {
        ask(new Request.Subscribe(null, new TopicSubscription(topic, queue, ORIGIN, raw, filter, false, redriveQueue)));
    }

    public static Map<String, Value> settings(Object... keysAndValues) {
        Map<String, Value> settings = new HashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            String key = keysAndValues[i] instanceof QueueSetting setting ? setting.key() : (String) keysAndValues[i];
            Object value = keysAndValues[i + 1];
            settings.put(
                    key,
                    value instanceof Number number
                            ? Value.of(number.longValue())
                            : value instanceof Boolean flag ? new Value.Bool(flag) : Value.of((String) value));
        }
        return settings;
    }

    public static Policy policy(String name, String pattern, Object... definition) {
        return new Policy(
                new Policy.Id(Policy.Kind.USER, name),
                new NamePattern(pattern),
                Policy.Scope.ALL,
                0,
                settings(definition));
    }

    public void declareDelaying(String exchange) {
        ask(new Request.DeclareExchange(new ExchangeDefinition(
                exchange, ExchangeType.DELAYED, true, false, false, settings("x-delayed-type", "direct"))));
    }

    /** A transient message. */
    public Message delayed(Route route, String body, long millis) {
        return Message.arriving(
                now,
                MessageFormat.AMQP_0_9_1,
                false,
                0,
                Message.NO_TTL,
                route,
                ("x-delay=" + millis).getBytes(UTF_8),
                body.getBytes(UTF_8));
    }

    public void fanOut(String exchange, String... queues) {
        ask(new Request.DeclareExchange(ExchangeDefinition.durable(exchange, ExchangeType.FANOUT)));
        for (String queue : queues) {
            declare(queue);
            ask(new Request.Bind(Binding.toQueue(exchange, queue, "", Map.of())));
        }
    }

    public Message message(Route route, String body, boolean persistent, int priority, long ttlMillis) {
        return Message.arriving(
                now,
                MessageFormat.AMQP_0_9_1,
                persistent,
                priority,
                ttlMillis,
                route,
                new byte[0],
                body.getBytes(UTF_8));
    }

    /** @param headers as {@link PlainHeaders} reads them */
    public Message withHeaders(Route route, String headers, String body) {
        return Message.arriving(
                now,
                MessageFormat.AMQP_0_9_1,
                true,
                0,
                Message.NO_TTL,
                route,
                headers.getBytes(UTF_8),
                body.getBytes(UTF_8));
    }

    public Message persistent(String queue, String body) {
        return message(Route.toQueue(queue), body, true, 0, Message.NO_TTL);
    }

    public void publish(String queue, String... bodies) {
        publish(Stream.of(bodies).map(body -> persistent(queue, body)));
    }

    /** Returns once all are confirmed. */
    public void publish(Stream<Message> messages) {
        List<Answer<PublishResult>> confirms = messages.map(message -> admin.start(new Request.Publish(message)))
                .toList();
        run();
        confirms.forEach(Answer::get);
    }

    public List<String> queues() {
        run();
        return runtime.queues().list("", "", 10);
    }

    public QueueStatus status(String queue) {
        return ask(new Request.InspectQueue(queue));
    }

    /** Without letting the work at hand finish first. */
    public QueueStatus statusNow(String queue) {
        Answer<QueueStatus> answer = admin.start(new Request.InspectQueue(queue));
        runUntil(answer::hasCome);
        return answer.get();
    }

    public List<Delivery> receive(String queue, int maxMessages, long leaseMillis) {
        return ask(new Request.Receive(queue, maxMessages, Integer.MAX_VALUE, 0, leaseMillis, ""))
                .deliveries();
    }

    /** Takes and settles all that is ready. */
    public List<Delivery> drain(String queue) {
        Client client = connect();
        RecordingConsumer consumer = client.consume(queue, true, 0);
        client.disconnect();
        return consumer.deliveries;
    }

    public static List<String> bodies(List<Delivery> deliveries) {
        return deliveries.stream()
                .map(delivery -> new String(delivery.message().body(), UTF_8))
                .toList();
    }

    public static final class Answer<R> implements Reply<R> {
        private R value;
        private Refusal refusal;

        @Override
        public void answer(R answer) {
            value = answer;
        }

        @Override
        public void refused(Refusal why) {
            refusal = why;
        }

        public boolean hasCome() {
            return value != null || refusal != null;
        }

        public R get() {
            if (refusal != null) {
                throw refusal;
            }
            assertThat(value).as("the answer").isNotNull();
            return value;
        }
    }

    public static final class RecordingConsumer implements DeliveryListener {
        public final List<Delivery> deliveries = new ArrayList<>();
        public boolean cancelled;

        @Override
        public void deliver(Delivery delivery) {
            deliveries.add(delivery);
        }

        @Override
        public void cancelled() {
            cancelled = true;
        }

        public List<String> bodies() {
            return TestVhost.bodies(deliveries);
        }
    }

    /** A connection with one session. */
    public final class Client {
        public final VhostConnection connection;
        public final List<Long> overdue = new ArrayList<>();
        final Session session;
        private int consumers;

        Client(Principal principal) {
            connection = runtime.connect(principal, null, clientWork::add, VhostConnection.Listener.NONE);
            session = connection.openSession(Session.AfterRefusal.CONTINUE, overdue::add);
            clients.add(connection);
        }

        public <R> Answer<R> start(Request<R> request) {
            Answer<R> answer = new Answer<>();
            session.ask(request, answer);
            return answer;
        }

        public <R> R ask(Request<R> request) {
            Answer<R> answer = start(request);
            run();
            return answer.get();
        }

        public RecordingConsumer consume(String queue, boolean autoSettle, int prefetch) {
            RecordingConsumer consumer = new RecordingConsumer();
            ask(new Request.Consume(
                    queue, "consumer-" + ++consumers, ConsumerOptions.plain(autoSettle, prefetch), consumer));
            return consumer;
        }

        public Delivery get(String queue) {
            Fetched fetched = ask(new Request.Get(queue, false));
            return fetched.deliveries().isEmpty() ? null : fetched.deliveries().get(0);
        }

        public void settle(LeaseOutcome outcome, Delivery... deliveries) {
            ask(new Request.Settle(Stream.of(deliveries).map(Delivery::receipt).toList(), outcome));
        }

        public void disconnect() {
            connection.close();
            clients.remove(connection);
            admin.ask(new Request.Barrier());
        }

        public void tell(Request<?> request) {
            session.tell(request);
        }
    }
}
