package io.quayside.interop.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.SharedServerCase;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbitmq.client.AmqpConnectionFactory;
import org.springframework.amqp.rabbitmq.client.RabbitAmqpAdmin;
import org.springframework.amqp.rabbitmq.client.RabbitAmqpTemplate;
import org.springframework.amqp.rabbitmq.client.SingleAmqpConnectionFactory;
import org.springframework.amqp.rabbitmq.client.config.RabbitAmqpListenerContainerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.MapPropertySource;

/** Spring AMQP's client for AMQP 1.0, spring-rabbitmq-client. */
class SpringAmqp10Test extends SharedServerCase {
    /** Spring names the queues in annotations, so this test's name reaches them as a property. */
    @Configuration(proxyBeanMethods = false)
    @EnableRabbit
    static class Application {
        final BlockingQueue<String> deadLetters = new LinkedBlockingQueue<>();

        @Bean
        AmqpConnectionFactory connectionFactory(Environment client, Endpoints server) {
            return new SingleAmqpConnectionFactory(client)
                    .setHost(Endpoints.HOST)
                    .setPort(server.amqpPort());
        }

        @Bean
        RabbitAmqpAdmin admin(AmqpConnectionFactory connections) {
            return new RabbitAmqpAdmin(connections);
        }

        @Bean
        RabbitAmqpTemplate template(AmqpConnectionFactory connections) {
            return new RabbitAmqpTemplate(connections);
        }

        @Bean
        RabbitAmqpListenerContainerFactory rabbitListenerContainerFactory(AmqpConnectionFactory connections) {
            return new RabbitAmqpListenerContainerFactory(connections);
        }

        @Bean
        Declarables topology(@Value("${name}") String name) {
            TopicExchange exchange = new TopicExchange(name);
            Queue requests = QueueBuilder.durable(name)
                    .quorum()
                    .deadLetterExchange("")
                    .deadLetterRoutingKey(name + "-dead")
                    .build();
            return new Declarables(
                    exchange,
                    requests,
                    new Queue(name + "-dead"),
                    new Queue(name + "-polled"),
                    BindingBuilder.bind(requests).to(exchange).with("order.*"));
        }

        @RabbitListener(queues = "${name}")
        String shout(String request) {
            if (request.equals("invalid")) {
                throw new AmqpRejectAndDontRequeueException("invalid");
            }
            return request.toUpperCase(Locale.ROOT);
        }

        @RabbitListener(queues = "${name}-dead")
        void bury(String letter) {
            deadLetters.add(letter);
        }
    }

    @Test
    void anApplicationDeclaresSendsListensRepliesAndDeadLetters() throws Exception {
        try (AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext()) {
            spring.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", Map.of("name", name)));
            spring.registerBean(Endpoints.class, () -> server);
            spring.registerBean("client", Environment.class, () -> new AmqpEnvironmentBuilder().build());
            spring.register(Application.class);
            spring.refresh();
            RabbitAmqpTemplate template = spring.getBean(RabbitAmqpTemplate.class);

            assertThat(template.<String>convertSendAndReceive(name, "order.new", "hello")
                            .get())
                    .isEqualTo("HELLO");
            assertThat(template.convertAndSend(name, "order.new", "invalid").get())
                    .isTrue();
            assertThat(spring.getBean(Application.class).deadLetters.take()).isEqualTo("invalid");
            template.convertAndSend(name + "-polled", "polled").get();
            assertThat(template.receiveAndConvert(name + "-polled").get()).isEqualTo("polled");
        }
    }
}
