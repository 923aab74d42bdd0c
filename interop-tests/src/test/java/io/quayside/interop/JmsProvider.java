package io.quayside.interop;

import io.quayside.examples.Endpoints;
import io.quayside.jms.QuaysideConnectionFactory;
import jakarta.jms.ConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

enum JmsProvider {
    QUAYSIDE,
    QUAYSIDE_JAVAX,
    QPID;

    static String url(int port) {
        return "amqp://" + Endpoints.HOST + ":" + port;
    }

    ConnectionFactory factory() {
        String url = url(QuaysideJar.shared().amqpPort());
        return switch (this) {
            case QUAYSIDE -> new QuaysideConnectionFactory(url);
            case QUAYSIDE_JAVAX -> JavaxBridge.factory(url);
            case QPID -> new JmsConnectionFactory("guest", "guest", url + "?jms.validatePropertyNames=false");
        };
    }
}
