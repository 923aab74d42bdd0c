package io.quayside.amqp.v091;

import io.quayside.core.message.Value;
import io.quayside.core.request.QueueStatus;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import java.util.Map;

/** The methods of the exchange and queue classes. */
record TopologyMethods(ChannelSession channel) {
    void declareExchange(Arguments arguments) {
        String name = arguments.afterTicket().shortString();
        String type = arguments.shortString();
        boolean passive = arguments.bit();
        boolean durable = arguments.bit();
        boolean autoDelete = arguments.bit();
        boolean internal = arguments.bit();
        boolean noWait = arguments.bit();
        Request<Request.Done> request = passive
                ? new Request.InspectExchange(name)
                : new Request.DeclareExchange(new ExchangeDefinition(
                        name, exchangeType(type), durable, autoDelete, internal, arguments.table()));
        channel.ask(Method.EXCHANGE_DECLARE, request, noWait, Method.EXCHANGE_DECLARE_OK);
    }

    private static ExchangeType exchangeType(String name) {
        return ExchangeType.named(name)
                .orElseThrow(
                        () -> new AmqpError(ReplyCode.PRECONDITION_FAILED, "unknown exchange type '" + name + "'"));
    }

    void deleteExchange(Arguments arguments) {
        Request.DeleteExchange request =
                new Request.DeleteExchange(arguments.afterTicket().shortString(), arguments.bit());
        channel.ask(Method.EXCHANGE_DELETE, request, arguments.bit(), Method.EXCHANGE_DELETE_OK);
    }

    void declareQueue(Arguments arguments) {
        String name = arguments.afterTicket().shortString();
        boolean passive = arguments.bit();
        boolean durable = arguments.bit();
        boolean exclusive = arguments.bit();
        boolean autoDelete = arguments.bit();
        boolean noWait = arguments.bit();
        Request<QueueStatus> request = passive
                ? new Request.InspectQueue(channel.queueName(name))
                : new Request.DeclareQueue(
                        new QueueDefinition(name, Door.AMQP, durable, exclusive, autoDelete, arguments.table()));
        if (!name.isEmpty()) {
            channel.declared(name);
        }
        channel.ask(Method.QUEUE_DECLARE, request, queue -> {
            if (name.isEmpty()) {
                channel.declared(queue.definition().name());
            }
            if (!noWait) {
                channel.write(Method.QUEUE_DECLARE_OK)
                        .shortString(queue.definition().name())
                        .uint32(queue.ready())
                        .uint32(queue.consumers())
                        .end();
            }
        });
    }

    void bind(Arguments arguments) {
        String queue = arguments.afterTicket().shortString();
        String exchange = arguments.shortString();
        String key = arguments.shortString();
        boolean noWait = arguments.bit();
        channel.ask(
                Method.QUEUE_BIND,
                new Request.Bind(binding(exchange, queue, key, arguments.table())),
                noWait,
                Method.QUEUE_BIND_OK);
    }

    void unbind(Arguments arguments) {
        String queue = arguments.afterTicket().shortString();
        Binding binding = binding(arguments.shortString(), queue, arguments.shortString(), arguments.table());
        channel.ask(Method.QUEUE_UNBIND, new Request.Unbind(binding), false, Method.QUEUE_UNBIND_OK);
    }

    /** With neither a queue nor a key, both are the name of the queue last declared. */
    private Binding binding(String exchange, String queue, String key, Map<String, Value> arguments) {
        String name = channel.queueName(queue);
        return new Binding(exchange, name, queue.isEmpty() && key.isEmpty() ? name : key, arguments);
    }

    void purge(Arguments arguments) {
        Request.PurgeQueue request =
                new Request.PurgeQueue(channel.queueName(arguments.afterTicket().shortString()));
        boolean noWait = arguments.bit();
        channel.ask(Method.QUEUE_PURGE, request, count -> writeCount(Method.QUEUE_PURGE_OK, count, noWait));
    }

    void deleteQueue(Arguments arguments) {
        Request.DeleteQueue request = new Request.DeleteQueue(
                channel.queueName(arguments.afterTicket().shortString()), arguments.bit(), arguments.bit());
        boolean noWait = arguments.bit();
        channel.ask(
                Method.QUEUE_DELETE,
                request,
                queue -> writeCount(
                        Method.QUEUE_DELETE_OK, queue.map(QueueStatus::ready).orElse(0L), noWait));
    }

    private void writeCount(Method ok, long count, boolean noWait) {
        if (!noWait) {
            channel.write(ok).uint32(count).end();
        }
    }
}
