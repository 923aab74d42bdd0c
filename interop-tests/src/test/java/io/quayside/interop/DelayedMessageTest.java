package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import org.junit.jupiter.api.Test;

/** RabbitMQ has this exchange only as a plugin from elsewhere, so these run on Quayside alone. */
class DelayedMessageTest {
    @Test
    void aMessageWaitsOutItsDelayAndArrivesWithItNegated() throws Exception {
        try (Connection connection = QuaysideJar.shared().rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            String exchange = QuaysideJar.uniqueName();
            channel.exchangeDeclare(exchange, "x-delayed-message", true, false, Map.of("x-delayed-type", "topic"));
            String queue = channel.queueDeclare().getQueue();
            channel.queueBind(queue, exchange, "a.*");
            BlockingQueue<Delivery> inbox = OnBothServers.consume(channel, queue);

            for (Object delay : List.of(1L << 40, -1, "50")) {
                channel.basicPublish(exchange, "a.b", OnBothServers.headers(Map.of("x-delay", delay)), new byte[0]);
            }

            assertThat(OnBothServers.next(inbox).getProperties().getHeaders()).containsEntry("x-delay", -1);
            assertThat(OnBothServers.next(inbox).getProperties().getHeaders()).containsEntry("x-delay", -50L);
            assertThat(inbox).isEmpty();
            assertThatThrownBy(() -> channel.exchangeDeclare("typeless", "x-delayed-message"))
                    .rootCause()
                    .hasMessageContaining("'x-delayed-type' must be an existing exchange type");
        }
    }
}
