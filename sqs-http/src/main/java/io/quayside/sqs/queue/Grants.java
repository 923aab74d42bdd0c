package io.quayside.sqs.queue;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.sqs.api.AwsFault;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.Service;
import io.quayside.sqs.call.Invocation;
import io.quayside.sqs.call.Permissions;
import io.quayside.sqs.call.Target;
import io.quayside.sqs.policy.Identity;
import io.quayside.sqs.policy.PolicyDraft;
import io.quayside.sqs.policy.PolicyDraft.Allowance;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The early API's three permissions, as a view of the queue's policy. */
public final class Grants {
    @SuppressWarnings("ImmutableEnumChecker") // The lists never change.
    private enum Grant {
        FULLCONTROL("*"),
        RECEIVEMESSAGE("ReceiveMessage", "DeleteMessage", "ChangeMessageVisibility"),
        SENDMESSAGE("SendMessage");

        /** The first is what a statement must allow to count as this grant. */
        final List<String> actions;

        Grant(String... actions) {
            this.actions = List.of(actions);
        }

        boolean isIn(Allowance allowance) {
            return allowance.coversAll(Service.SQS)
                    ? this == FULLCONTROL
                    : this != FULLCONTROL && allowance.covers(Service.SQS, actions.get(0));
        }
    }

    private record Held(String grantee, Grant grant) {}

    private Grants() {}

    public static void add(Invocation call) {
        Target<QueueDefinition> queue = Queues.named(call);
        Held wanted = stated(call);
        PolicyDraft policy = Permissions.draft(call, queue);
        if (held(policy).noneMatch(wanted::equals)) {
            policy.allow(
                    (wanted.grant() + "-" + wanted.grantee()).replaceAll("[^\\w-]+", "_"),
                    List.of(wanted.grantee()),
                    wanted.grant().actions);
        }
        Permissions.store(call, queue, policy, Grants::add);
    }

    public static void remove(Invocation call) {
        Target<QueueDefinition> queue = Queues.named(call);
        Held unwanted = stated(call);
        PolicyDraft policy = Permissions.draft(call, queue);
        policy.withdraw(
                allowance -> allowance.grantee().equals(unwanted.grantee())
                        && unwanted.grant().isIn(allowance),
                unwanted.grant().actions);
        Permissions.store(call, queue, policy, Grants::remove);
    }

    public static void list(Invocation call) {
        Target<QueueDefinition> queue = Queues.named(call);
        Optional<String> grantee = grantee(call);
        Optional<Grant> grant = grant(call);
        List<Held> listed = held(Permissions.draft(call, queue))
                .filter(each -> grantee.map(each.grantee()::equals).orElse(true)
                        && grant.map(each.grant()::equals).orElse(true))
                .toList();
        call.show(queue, answer -> {
            for (Held each : listed) {
                ObjectNode item = answer.withArrayProperty("GrantList").addObject();
                item.putObject("Grantee")
                        .put("ID", each.grantee())
                        .put("DisplayName", displayName(call, each.grantee()));
                item.put("Permission", each.grant().name());
            }
        });
    }

    private static Stream<Held> held(PolicyDraft policy) {
        return policy.allowances().stream()
                .flatMap(allowance -> Stream.of(Grant.values())
                        .filter(grant -> grant.isIn(allowance))
                        .map(grant -> new Held(allowance.grantee(), grant)))
                .distinct();
    }

    private static Held stated(Invocation call) {
        return new Held(
                grantee(call).orElseThrow(() -> AwsFault.missing(Service.SQS, "Grantee.ID")),
                grant(call).orElseThrow(() -> AwsFault.missing(Service.SQS, "Permission")));
    }

    private static Optional<Grant> grant(Invocation call) {
        return call.parameters()
                .nonEmpty("Permission")
                .map(name -> Stream.of(Grant.values())
                        .filter(grant -> grant.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> AwsFault.invalid(
                                "Permission", name, "Must be ReceiveMessage, SendMessage or FullControl.")));
    }

    /** An account's id, a user's ARN, or the name of a user who has a key. Users have no other e-mail address than that. */
    private static Optional<String> grantee(Invocation call) {
        Parameters grantee = call.parameters().structure("Grantee");
        Catalog catalog = call.caller().broker().catalog();
        return grantee.nonEmpty("ID")
                .or(() -> grantee.nonEmpty("EmailAddress"))
                .map(id -> PolicyDraft.grantee(id)
                        .or(() -> Stream.ofNullable(catalog.users().get(id))
                                .flatMap(user -> user.keys().stream())
                                .findFirst()
                                .map(key -> new Identity(
                                                requireNonNull(catalog.accounts()
                                                                .get(key.vhost()))
                                                        .id(),
                                                id)
                                        .arn()))
                        .orElseThrow(() -> AwsFault.invalid(
                                "Grantee", id, "It is not an account's id, or a user who has an access key.")));
    }

    private static String displayName(Invocation call, String grantee) {
        return call.caller()
                .broker()
                .catalog()
                .accountWithId(grantee)
                .map(Catalog.Account::vhost)
                .orElse(grantee.substring(grantee.indexOf('/') + 1));
    }
}
