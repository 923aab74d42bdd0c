package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.quayside.examples.Endpoints;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;

/** Producers and consumers at all three doors, which go to another server after each failure and keep a {@link History}. */
final class MixedLoad implements AutoCloseable {
    private static final String FAN_EXCHANGE = "fan";
    private static final int TIMEOUT_MILLIS = 2500;
    private static final int LEASE_SECONDS = 3;
    private static final int BURST = 10;
    private static final long PAUSE_MILLIS = 20;

    final History history = new History();

    private final List<Endpoints> servers;
    private final Map<Endpoints, SqsClient> sqs = new HashMap<>();
    private final List<Thread> producers = new ArrayList<>();
    private final List<Thread> consumers = new ArrayList<>();
    private final Map<String, AtomicLong> lastNumbers = new ConcurrentHashMap<>();

    /** For each producer, when it began the last send that has been confirmed. */
    private final Map<String, Long> confirmedSince = new ConcurrentHashMap<>();

    private volatile boolean producing = true;
    private volatile boolean consuming = true;

    private interface Work {
        void at(Endpoints server, String name) throws Exception;
    }

    MixedLoad(List<Endpoints> servers) throws Exception {
        this.servers = servers;
        for (Endpoints server : servers) {
            sqs.put(
                    server,
                    server.sqs()
                            .overrideConfiguration(override -> override.retryStrategy(AwsRetryStrategy.doNotRetry())
                                    .apiCallTimeout(Duration.ofMillis(TIMEOUT_MILLIS)))
                            .build());
        }
        declare(servers.get(0));
        start(producers, "amqp", (at, name) -> publish(at, name, "", List.of(History.WORK)));
        start(producers, "fan", (at, name) -> publish(at, name, FAN_EXCHANGE, History.FAN));
        start(producers, "jms", this::sendByJms);
        start(producers, "sqs", this::sendBySqs);
        start(producers, "fifo-1", this::sendInOrder);
        start(producers, "fifo-2", this::sendInOrder);
        start(consumers, History.WORK, this::consumeByJms);
        start(consumers, History.WORK, this::consumeBySqs);
        start(consumers, History.WORK, this::consumeByAmqp);
        start(consumers, History.FIFO, this::consumeBySqs);
        History.FAN.forEach(queue -> start(consumers, queue, this::consumeByAmqp));
    }

    private void declare(Endpoints at) throws Exception {
        try (com.rabbitmq.client.Connection connection = at.rabbit().newConnection();
                AwsClients aws = new AwsClients(at, "guest")) {
            Channel channel = connection.createChannel();
            channel.queueDeclare(History.WORK, true, false, false, null);
            channel.exchangeDeclare(FAN_EXCHANGE, "fanout", true);
            for (String queue : History.FAN) {
                channel.queueDeclare(queue, true, false, false, null);
                channel.queueBind(queue, FAN_EXCHANGE, "");
            }
            aws.createQueue(History.FIFO, "FifoQueue", "true");
        }
    }

    private void start(List<Thread> kind, String name, Work work) {
        int first = producers.size() + consumers.size();
        Thread thread = new Thread(() -> {
            for (int turn = first; kind == producers ? producing : consuming; turn++) {
                try {
                    work.at(servers.get(turn % servers.size()), name);
                } catch (Exception serverIsDown) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5 * PAUSE_MILLIS));
                }
            }
        });
        thread.setDaemon(true);
        kind.add(thread);
        thread.start();
    }

    private AtomicLong lastNumber(String producer) {
        return lastNumbers.computeIfAbsent(producer, first -> new AtomicLong());
    }

    /** A number that was not confirmed is never sent again, so no duplicate is the producer's. */
    private String next(String producer, List<String> queues) {
        String body = producer + ":" + lastNumber(producer).incrementAndGet();
        history.sending(queues, body);
        return body;
    }

    private void confirmed(String producer, List<String> queues, List<String> bodies, long sentAt)
            throws InterruptedException {
        bodies.forEach(body -> history.confirmed(queues, body));
        confirmedSince.put(producer, sentAt);
        Thread.sleep(PAUSE_MILLIS);
    }

    private static com.rabbitmq.client.Connection rabbit(Endpoints at) throws Exception {
        ConnectionFactory factory = at.rabbit();
        factory.setHandshakeTimeout(TIMEOUT_MILLIS);
        factory.setChannelRpcTimeout(TIMEOUT_MILLIS);
        factory.setRequestedHeartbeat(1);
        return factory.newConnection();
    }

    private static JMSContext jms(Endpoints at, int mode) {
        return new JmsConnectionFactory(
                        "guest",
                        "guest",
                        "amqp://%s:%d?jms.sendTimeout=%3$d&jms.requestTimeout=%3$d&jms.connectTimeout=%3$d&jms.closeTimeout=100&amqp.idleTimeout=%3$d&jms.prefetchPolicy.all=20"
                                .formatted(Endpoints.HOST, at.amqpPort(), TIMEOUT_MILLIS))
                .createContext(mode);
    }

    private void publish(Endpoints at, String name, String exchange, List<String> queues) throws Exception {
        com.rabbitmq.client.Connection connection = rabbit(at);
        try {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            while (producing) {
                long sentAt = System.nanoTime();
                List<String> burst =
                        Stream.generate(() -> next(name, queues)).limit(BURST).toList();
                for (String body : burst) {
                    channel.basicPublish(
                            exchange, History.WORK, MessageProperties.PERSISTENT_TEXT_PLAIN, body.getBytes(UTF_8));
                }
                if (channel.waitForConfirms(TIMEOUT_MILLIS)) {
                    confirmed(name, queues, burst, sentAt);
                }
            }
        } finally {
            connection.abort(100);
        }
    }

    private void sendByJms(Endpoints at, String name) throws Exception {
        try (JMSContext context = jms(at, JMSContext.AUTO_ACKNOWLEDGE)) {
            JMSProducer producer = context.createProducer();
            while (producing) {
                long sentAt = System.nanoTime();
                String body = next(name, List.of(History.WORK));
                producer.send(context.createQueue(History.WORK), body);
                confirmed(name, List.of(History.WORK), List.of(body), sentAt);
            }
        }
    }

    private void sendBySqs(Endpoints at, String name) throws Exception {
        while (producing) {
            long sentAt = System.nanoTime();
            String body = next(name, List.of(History.WORK));
            sqs.get(at).sendMessage(request -> request.queueUrl(History.WORK).messageBody(body));
            confirmed(name, List.of(History.WORK), List.of(body), sentAt);
        }
    }

    /** Each is sent until it is confirmed, and then once more, so only deduplication keeps it from being doubled. */
    private void sendInOrder(Endpoints at, String name) throws Exception {
        while (producing) {
            long sentAt = System.nanoTime();
            String body = name + ":" + (lastNumber(name).get() + 1);
            history.sending(List.of(History.FIFO), body);
            for (int times = 0; times < 2; times++) {
                sqs.get(at)
                        .sendMessage(request -> request.queueUrl(History.FIFO)
                                .messageBody(body)
                                .messageGroupId(name)
                                .messageDeduplicationId(body));
            }
            lastNumber(name).incrementAndGet();
            confirmed(name, List.of(History.FIFO), List.of(body), sentAt);
        }
    }

    private void consumeBySqs(Endpoints at, String queue) {
        while (consuming) {
            long askedAt = System.nanoTime();
            List<Message> got = sqs.get(at)
                    .receiveMessage(request -> request.queueUrl(queue)
                            .maxNumberOfMessages(BURST)
                            .waitTimeSeconds(1)
                            .visibilityTimeout(LEASE_SECONDS))
                    .messages();
            got.forEach(message -> history.received(queue, message.body(), askedAt));
            for (Message message : got) {
                sqs.get(at).deleteMessage(request -> request.queueUrl(queue).receiptHandle(message.receiptHandle()));
                // As at AWS, a delete that comes after its lease succeeds and may do nothing.
                if (System.nanoTime() - askedAt < TimeUnit.SECONDS.toNanos(LEASE_SECONDS - 1)) {
                    history.deleted(queue, message.body());
                }
            }
        }
    }

    /** An acknowledgement is confirmed by its commit. */
    private void consumeByAmqp(Endpoints at, String queue) throws Exception {
        com.rabbitmq.client.Connection connection = rabbit(at);
        try {
            Channel channel = connection.createChannel();
            BlockingQueue<com.rabbitmq.client.Delivery> deliveries = new LinkedBlockingQueue<>();
            channel.txSelect();
            channel.basicQos(20 * BURST);
            long askedAt = System.nanoTime();
            channel.basicConsume(queue, (tag, delivery) -> deliveries.add(delivery), tag -> {});
            while (consuming && channel.isOpen()) {
                Thread.sleep(PAUSE_MILLIS);
                List<String> bodies = new ArrayList<>();
                for (com.rabbitmq.client.Delivery next = deliveries.poll(); next != null; next = deliveries.poll()) {
                    bodies.add(new String(next.getBody(), UTF_8));
                    history.received(queue, bodies.get(bodies.size() - 1), askedAt);
                    channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
                }
                channel.txCommit();
                bodies.forEach(body -> history.deleted(queue, body));
            }
        } finally {
            connection.abort(100);
        }
    }

    private void consumeByJms(Endpoints at, String queue) {
        try (JMSContext context = jms(at, JMSContext.SESSION_TRANSACTED)) {
            long askedAt = System.nanoTime();
            JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
            while (consuming) {
                String body = consumer.receiveBody(String.class, 200);
                if (body != null) {
                    history.received(queue, body, askedAt);
                    context.commit();
                    history.deleted(queue, body);
                }
            }
        }
    }

    /** Waits until every producer has had a send confirmed that began after now. Returns how long the first took. */
    Duration awaitProgress() {
        long from = System.nanoTime();
        await("a confirm")
                .atMost(TestCluster.PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> confirmedSince.values().stream().anyMatch(sentAt -> sentAt - from > 0));
        Duration first = Duration.ofNanos(System.nanoTime() - from);
        await("confirms at every door")
                .atMost(TestCluster.PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> confirmedSince.values().stream()
                                .filter(sentAt -> sentAt - from > 0)
                                .count()
                        == producers.size());
        return first;
    }

    /** Stops the producers, and then the consumers once they have emptied the queues. */
    void drain() throws InterruptedException {
        producing = false;
        for (Thread producer : producers) {
            producer.join();
        }
        Management api = new Management(servers.get(0), "guest", "guest");
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() -> assertThat(api.json("overview")
                                .at("/queue_totals/messages")
                                .asInt(-1))
                        .isZero());
        consuming = false;
        for (Thread consumer : consumers) {
            consumer.join();
        }
    }

    @Override
    public void close() {
        producing = false;
        consuming = false;
        sqs.values().forEach(SqsClient::close);
    }
}
