package io.quayside.interop;

import com.rabbitmq.client.ConnectionFactory;
import io.quayside.examples.Endpoints;

/** The two servers that must behave alike. */
enum AmqpServer {
    QUAYSIDE,
    RABBITMQ;

    int port() {
        return this == QUAYSIDE ? QuaysideJar.shared().amqpPort() : RealRabbitMq.port();
    }

    ConnectionFactory factory() {
        return new Endpoints(port(), 0, 0).rabbit();
    }
}
