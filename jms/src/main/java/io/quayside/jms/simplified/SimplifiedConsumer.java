package io.quayside.jms.simplified;

import static io.quayside.jms.simplified.Unchecked.get;
import static io.quayside.jms.simplified.Unchecked.run;

import io.quayside.jms.client.ProviderConsumer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

final class SimplifiedConsumer implements JMSConsumer {
    private final ProviderConsumer consumer;

    SimplifiedConsumer(ProviderConsumer consumer) {
        this.consumer = consumer;
    }

    @Override
    public @Nullable String getMessageSelector() {
        return get(() -> consumer.getMessageSelector());
    }

    @Override
    public @Nullable MessageListener getMessageListener() {
        return get(() -> consumer.getMessageListener());
    }

    @Override
    public @Nullable Message receive() {
        return get(() -> consumer.receive());
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) {
        return get(() -> consumer.receive(timeoutMillis));
    }

    @Override
    public @Nullable Message receiveNoWait() {
        return get(() -> consumer.receiveNoWait());
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> type) {
        return receiveBody(type, 0);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
        return get(() -> consumer.receiveBody(type, timeoutMillis));
    }

    @Override
    public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
        return receiveBody(type, ProviderConsumer.NO_WAIT);
    }

    @Override
    public void setMessageListener(@Nullable MessageListener listener) {
        run(() -> consumer.setMessageListener(listener));
    }

    @Override
    public void close() {
        run(consumer::close);
    }
}
