package io.quayside.core.vhost;

import static io.quayside.core.access.Access.CONFIGURE;
import static io.quayside.core.access.Access.READ;
import static io.quayside.core.access.Access.WRITE;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import org.jspecify.annotations.Nullable;

/** What each request needs of its user's permissions. Every door's requests pass here. */
record Guard(Namespace names, Lookup lookup) {
    /** The name by which permissions know the exchange that has none. */
    private static final Resource DEFAULT_EXCHANGE = Resource.exchange("amq.default");

    void check(Request<?> request, Principal who) {
        if (request instanceof Request.OfSession || who.isServer()) {
            return;
        }
        if (request instanceof Request.Publish publish) {
            publish(publish.message().route(), who);
        } else if (request instanceof Request.Stage stage) {
            check(stage.publish(), who);
        } else if (request instanceof Request.Send send) {
            Resource queue = Resource.queue(send.message().route().key());
            if (!who.may(WRITE, DEFAULT_EXCHANGE.name())) {
                need(WRITE, queue, who);
            }
        } else if (request instanceof Request.Taking taking) {
            need(READ, Resource.queue(taking.queue()), who);
        } else if (request instanceof Request.DeclareQueue declare) {
            declare(declare.definition(), who);
        } else if (request instanceof Request.DeclareServerNamedQueue declare) {
            declare(declare.definition(), who);
        } else if (request instanceof Request.DeleteQueue delete) {
            need(CONFIGURE, Resource.queue(delete.name()), who);
        } else if (request instanceof Request.DeclareExchange declare) {
            declare(declare.definition(), who);
        } else if (request instanceof Request.DeleteExchange delete) {
            need(CONFIGURE, Resource.exchange(delete.name()), who);
        } else if (request instanceof Request.Bind bind) {
            bind(bind.binding(), who);
        } else if (request instanceof Request.Unbind unbind) {
            bind(unbind.binding(), who);
        } else if (request instanceof Request.InspectQueue
                || request instanceof Request.InspectExchange
                || request instanceof Request.ListQueues
                || request instanceof Request.ConsumeReplies) {
            needVhost(who);
        } else {
            throw new Refusal(Refusal.Reason.FORBIDDEN, "only the server itself may ask that");
        }
    }

    private void publish(Route route, Principal who) {
        need(WRITE, Resource.exchange(route.exchange()), who);
        if (isTopic(route.exchange())) {
            route.keys().forEach(key -> needTopic(WRITE, route.exchange(), key, who));
        }
    }

    private void declare(QueueDefinition queue, Principal who) {
        if (queue.takesReplies()) {
            needVhost(who);
            return;
        }
        need(CONFIGURE, queue.resource(), who);
        Queue existing = names.queue(queue.name());
        if (existing == null || existing.definition().stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null) {
            forward(queue.resource(), queue.text(QueueSetting.DEAD_LETTER_EXCHANGE), who);
        }
    }

    private void declare(ExchangeDefinition exchange, Principal who) {
        need(CONFIGURE, exchange.resource(), who);
        if (!names.has(exchange.resource())) {
            forward(exchange.resource(), exchange.text(ExchangeDefinition.ALTERNATE), who);
        }
    }

    /** To name where messages go on to is as good as reading them here and publishing them there. */
    private void forward(Resource from, @Nullable String exchange, Principal who) {
        if (exchange != null) {
            need(READ, from, who);
            need(WRITE, Resource.exchange(exchange), who);
        }
    }

    private void bind(Binding binding, Principal who) {
        need(WRITE, binding.destination(), who);
        need(READ, binding.source(), who);
        if (isTopic(binding.exchange())) {
            needTopic(READ, binding.exchange(), binding.key(), who);
        }
    }

    private void need(Access access, Resource named, Principal who) {
        Resource resource = named.isQueue() || !named.name().isEmpty() ? named : DEFAULT_EXCHANGE;
        if (!who.may(access, resource.name())) {
            needVhost(who);
            throw refusal(access, lookup.describe(resource), who);
        }
    }

    private boolean isTopic(String name) {
        Exchange exchange = names.exchange(name);
        return exchange != null && exchange.definition().routingType() == ExchangeType.TOPIC;
    }

    private void needTopic(Access access, String name, String key, Principal who) {
        if (!who.mayUseTopic(access, name, key)) {
            throw refusal(access, "topic '" + key + "' in " + lookup.describe(Resource.exchange(name)), who);
        }
    }

    private static void needVhost(Principal who) {
        who.objection().ifPresent(why -> {
            throw new Refusal(Refusal.Reason.FORBIDDEN, why);
        });
    }

    private static Refusal refusal(Access access, String what, Principal who) {
        return new Refusal(
                Refusal.Reason.FORBIDDEN,
                access.label() + " access to " + what + " refused for user '" + who.user() + "'");
    }
}
