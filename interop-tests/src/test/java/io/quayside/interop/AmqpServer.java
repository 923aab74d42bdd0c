package io.quayside.interop;

import com.rabbitmq.client.ConnectionFactory;
import io.quayside.examples.Endpoints;

/** The two servers that must behave alike. */
enum AmqpServer {
    QUAYSIDE,
    RABBITMQ;

    Endpoints endpoints() {
        return this == QUAYSIDE ? QuaysideJar.shared() : RealRabbitMq.endpoints();
    }

    int port() {
        return endpoints().amqpPort();
    }

    ConnectionFactory factory() {
        return endpoints().rabbit();
    }

    Management management() {
        return new Management(endpoints(), "guest", "guest");
    }
}
