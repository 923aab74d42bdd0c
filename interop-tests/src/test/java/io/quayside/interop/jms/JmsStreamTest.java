package io.quayside.interop.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.interop.fixtures.SharedServerCase;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** JMS clients that name a stream as their Queue. */
class JmsStreamTest extends SharedServerCase {
    @ParameterizedTest
    @EnumSource(names = {"QUAYSIDE", "QPID"})
    void aConsumerGetsNewMessagesAgainAfterARollbackAndABrowserShowsAll(JmsProvider provider) throws Exception {
        channel.queueDeclare(name, true, false, false, Map.of("x-queue-type", "stream"));
        try (JMSContext context = provider.factory().createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue stream = context.createQueue(name);
            context.createProducer().setProperty("region", "eu").send(stream, "old");
            context.commit();
            JMSConsumer all = context.createConsumer(stream);
            JMSConsumer selecting = context.createConsumer(stream, "region = 'eu'");
            assertThat(all.receiveNoWait()).isNull();

            for (String region : List.of("us", "eu")) {
                context.createProducer().setProperty("region", region).send(stream, region);
            }
            context.commit();

            assertThat(all.receiveBody(String.class, 30_000)).isEqualTo("us");
            assertThat(selecting.receiveBody(String.class, 30_000)).isEqualTo("eu");
            context.commit();
            assertThat(all.receiveBody(String.class, 30_000)).isEqualTo("eu");
            context.rollback();
            context.createProducer().send(stream, "after the rollback");
            context.commit();
            Message again = all.receive(30_000);
            assertThat(again.getBody(String.class)).isEqualTo("eu");
            assertThat(again.getJMSRedelivered()).isTrue();
            assertThat(all.receiveBody(String.class, 30_000)).isEqualTo("after the rollback");
            assertThat(all.receiveNoWait()).isNull();
            assertThat(selecting.receiveNoWait()).isNull();

            List<String> browsed = new ArrayList<>();
            for (Enumeration<?> rest =
                            context.createBrowser(stream, "region = 'eu'").getEnumeration();
                    rest.hasMoreElements(); ) {
                browsed.add(((TextMessage) rest.nextElement()).getText());
            }
            assertThat(browsed).containsExactly("old", "eu");
        }
    }
}
