package io.quayside.amqp.v091;

import io.netty.buffer.ByteBuf;
import io.quayside.mapping.content.MalformedException;

/** Takes each of a channel's frames to the part that handles it. */
final class Channel {
    final ChannelSession session;

    private final TopologyMethods topology;
    private final Publisher publisher;
    private final Consumers consumers;

    Channel(ChannelSession session) {
        this.session = session;
        this.topology = new TopologyMethods(session);
        this.publisher = new Publisher(session);
        this.consumers = new Consumers(session);
    }

    void method(Method method, Arguments arguments) {
        if (method == Method.CHANNEL_CLOSE) {
            session.closeOnRequest();
        } else if (method == Method.CHANNEL_CLOSE_OK) {
            session.closeConfirmed();
        } else if (!session.isClosing()) {
            publisher.requireNoContentPending();
            try {
                handle(method, arguments);
            } catch (AmqpError error) {
                session.fail(error, method);
            }
        }
    }

    private void handle(Method method, Arguments arguments) {
        switch (method) {
            case BASIC_PUBLISH -> publisher.publish(arguments);
            case CONFIRM_SELECT -> publisher.selectConfirms(arguments);
            case BASIC_ACK -> consumers.ack(arguments);
            case BASIC_NACK -> consumers.nack(arguments);
            case BASIC_REJECT -> consumers.reject(arguments);
            case BASIC_RECOVER, BASIC_RECOVER_ASYNC -> consumers.recover(method, arguments);
            case BASIC_QOS -> consumers.qos(arguments);
            case BASIC_CONSUME -> consumers.consume(arguments);
            case BASIC_CANCEL -> consumers.cancel(arguments);
            case BASIC_CANCEL_OK -> {} // Some clients answer the server's basic.cancel.
            case BASIC_GET -> consumers.get(arguments);
            case EXCHANGE_DECLARE -> topology.declareExchange(arguments);
            case EXCHANGE_DELETE -> topology.deleteExchange(arguments);
            case QUEUE_DECLARE -> topology.declareQueue(arguments);
            case QUEUE_BIND -> topology.bind(arguments);
            case QUEUE_UNBIND -> topology.unbind(arguments);
            case QUEUE_PURGE -> topology.purge(arguments);
            case QUEUE_DELETE -> topology.deleteQueue(arguments);
            case CHANNEL_FLOW, EXCHANGE_BIND, EXCHANGE_UNBIND, TX_SELECT, TX_COMMIT, TX_ROLLBACK ->
                throw AmqpError.notSupported(method.label());
            default -> throw new AmqpError(ReplyCode.COMMAND_INVALID, "unexpected '" + method.label() + "'");
        }
    }

    void closed() {
        publisher.forgetMessage();
    }

    void content(boolean isHeader, ByteBuf payload) {
        if (session.isClosing()) {
            return;
        }
        try {
            if (isHeader) {
                publisher.header(payload);
            } else {
                publisher.body(payload);
            }
        } catch (AmqpError error) {
            session.fail(error, Method.BASIC_PUBLISH);
        } catch (MalformedException e) {
            session.fail(new AmqpError(ReplyCode.PRECONDITION_FAILED, e.text()), Method.BASIC_PUBLISH);
        }
    }
}
