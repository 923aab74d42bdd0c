package io.quayside.bridge.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ContentHeaderPropertyWriter;
import io.quayside.bridge.pump.Intake;
import io.quayside.bridge.pump.Source;
import io.quayside.bridge.pump.Threads;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.amqp091.BasicHead;
import io.quayside.mapping.amqp091.BasicProperties;
import io.quayside.mapping.content.MalformedException;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** Consumes from a queue on RabbitMQ. */
@SuppressWarnings("FutureReturnValueIgnored") // The side thread's tasks report to the intake.
public final class RabbitSource implements Source {
    public static final String TAG = "quayside-bridge";

    private final Intake intake;
    private final Connection connection;
    private final Channel channel;
    private final NavigableSet<Long> settledOutOfTurn = new TreeSet<>();
    private long settledUpTo;
    private final Channel forUpkeep;
    private final String queue;
    private final List<Binding> bindings;
    private final AtomicLong held = new AtomicLong();
    private final AtomicBoolean keepingUp = new AtomicBoolean();

    /** For calls that wait for an answer, which is held up behind deliveries while the pump is full. */
    private final ExecutorService side = Executors.newSingleThreadExecutor(Threads.named("bridge-amqp"));

    private RabbitSource(Connection connection, Channel channel, String queue, List<Binding> bindings, Intake intake)
            throws IOException {
        this.forUpkeep = connection.createChannel();
        this.queue = queue;
        this.bindings = bindings;
        this.connection = connection;
        this.channel = channel;
        this.intake = intake;
    }

    /**
     * @param declares whether the queue is made if it is missing
     * @param adjust is applied to each message as it comes
     */
    public static Source.Opener opener(
            RabbitLink link,
            String queue,
            List<Binding> bindings,
            boolean declares,
            int prefetch,
            UnaryOperator<Message> adjust) {
        return intake -> {
            Connection connection = link.connect();
            try {
                RabbitSource source = new RabbitSource(
                        connection,
                        RabbitLink.find(connection, Resource.queue(queue), declares),
                        queue,
                        bindings,
                        intake);
                source.start(prefetch, adjust);
                return source;
            } catch (IOException | RuntimeException e) {
                RabbitLink.close(connection);
                throw new IOException(RabbitLink.describe(e));
            }
        };
    }

    private void start(int prefetch, UnaryOperator<Message> adjust) throws IOException {
        bind();
        channel.basicQos(prefetch);
        channel.basicConsume(queue, false, TAG, new Receiver(adjust));
        intake.opened();
    }

    private void bind() throws IOException {
        for (Binding binding : bindings) {
            forUpkeep.queueBind(queue, binding.exchange(), binding.key());
        }
    }

    @Override
    public void keepUp() {
        if (keepingUp.compareAndSet(false, true)) {
            side.execute(() -> attempt(() -> {
                bind();
                intake.backlog(forUpkeep.messageCount(queue) + held.get());
                keepingUp.set(false);
            }));
        }
    }

    /** One acknowledgement does for a run of them. */
    @Override
    public void settle(List<Long> tickets) {
        NavigableSet<Long> fresh = new TreeSet<>(tickets);
        held.addAndGet(-tickets.size());
        long lastOfRun = 0;
        while (fresh.contains(settledUpTo + 1) || settledOutOfTurn.remove(settledUpTo + 1)) {
            lastOfRun = fresh.remove(++settledUpTo) ? settledUpTo : lastOfRun;
        }
        settledOutOfTurn.addAll(fresh);
        long run = lastOfRun;
        attempt(() -> {
            if (run > 0) {
                channel.basicAck(run, true);
            }
            for (long tag : fresh) {
                channel.basicAck(tag, false);
            }
        });
    }

    @Override
    public void stopTaking() {
        side.execute(() -> attempt(() -> channel.basicCancel(TAG)));
    }

    @Override
    public void close() {
        side.shutdownNow();
        RabbitLink.close(connection);
    }

    private interface Step {
        void run() throws IOException;
    }

    private void attempt(Step step) {
        try {
            step.run();
        } catch (IOException | ShutdownSignalException e) {
            intake.lost(RabbitLink.describe(e));
        }
    }

    private final class Receiver extends DefaultConsumer {
        private final UnaryOperator<Message> adjust;

        Receiver(UnaryOperator<Message> adjust) {
            super(channel);
            this.adjust = adjust;
        }

        @Override
        public void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body)
                throws IOException {
            ByteArrayOutputStream head = new ByteArrayOutputStream();
            properties.writePropertiesTo(new ContentHeaderPropertyWriter(new DataOutputStream(head)));
            Route route = new Route(envelope.getExchange(), envelope.getRoutingKey());
            Message message;
            String objection = null;
            try {
                message = adjust.apply(
                        new BasicHead(head.toByteArray()).message(System.currentTimeMillis(), route, body));
            } catch (MalformedException e) {
                Value raw = new Value.Table(Map.of("x-parked-properties", new Value.Binary(head.toByteArray())));
                message = BasicProperties.head(Map.of("headers", raw)).message(System.currentTimeMillis(), route, body);
                objection = e.text();
            }
            held.incrementAndGet();
            intake.offer(envelope.getDeliveryTag(), Intake.remote(message, envelope.isRedeliver()), objection);
            intake.awaitRoom();
        }

        @Override
        public void handleCancelOk(String tag) {
            intake.ended();
        }

        @Override
        public void handleCancel(String tag) {
            intake.lost("the queue was deleted, or its node is down");
        }

        /** Taking an oversized message again would bring it, and those beside it, to a quorum queue's delivery limit. */
        @Override
        public void handleShutdownSignal(String tag, ShutdownSignalException signal) {
            String why = RabbitLink.describe(signal);
            if (why.startsWith("Message body is too large")) {
                intake.halt("a message is larger than a sixteenth of this server's heap: "
                        + why.replaceFirst("\\. Use .*", ""));
            } else {
                intake.lost(why);
            }
        }
    }
}
