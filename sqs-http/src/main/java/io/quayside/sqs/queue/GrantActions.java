package io.quayside.sqs.queue;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.PermissionActions;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.IamUser;
import io.quayside.sqs.policy.PolicyEditor;
import io.quayside.sqs.policy.PolicyEditor.Allowance;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * AddGrant, RemoveGrant and ListGrants of the early SQS API. Its three permissions are a view of the queue's policy.
 */
public final class GrantActions {
    @SuppressWarnings("ImmutableEnumChecker") // The lists never change.
    private enum Grant {
        FULLCONTROL("*"),
        RECEIVEMESSAGE("ReceiveMessage", "DeleteMessage", "ChangeMessageVisibility"),
        SENDMESSAGE("SendMessage");

        /** A statement counts as this grant if it allows the first of these actions. */
        final List<String> actions;

        Grant(String... actions) {
            this.actions = List.of(actions);
        }

        boolean isIn(Allowance allowance) {
            return allowance.coversAll(AwsService.SQS)
                    ? this == FULLCONTROL
                    : this != FULLCONTROL && allowance.covers(AwsService.SQS, actions.get(0));
        }
    }

    private record GranteePermission(String grantee, Grant grant) {}

    private GrantActions() {}

    public static void add(ActionCall call) {
        ResolvedResource<QueueDefinition> queue = QueueLookup.named(call);
        GranteePermission wanted = stated(call);
        PolicyEditor policy = PermissionActions.draft(call, queue);
        if (held(policy).noneMatch(wanted::equals)) {
            policy.allow(
                    (wanted.grant() + "-" + wanted.grantee()).replaceAll("[^\\w-]+", "_"),
                    List.of(wanted.grantee()),
                    wanted.grant().actions);
        }
        PermissionActions.store(call, queue, policy, GrantActions::add);
    }

    public static void remove(ActionCall call) {
        ResolvedResource<QueueDefinition> queue = QueueLookup.named(call);
        GranteePermission unwanted = stated(call);
        PolicyEditor policy = PermissionActions.draft(call, queue);
        policy.withdraw(
                allowance -> allowance.grantee().equals(unwanted.grantee())
                        && unwanted.grant().isIn(allowance),
                unwanted.grant().actions);
        PermissionActions.store(call, queue, policy, GrantActions::remove);
    }

    public static void list(ActionCall call) {
        ResolvedResource<QueueDefinition> queue = QueueLookup.named(call);
        Optional<String> grantee = grantee(call);
        Optional<Grant> grant = grant(call);
        List<GranteePermission> listed = held(PermissionActions.draft(call, queue))
                .filter(each -> grantee.map(each.grantee()::equals).orElse(true)
                        && grant.map(each.grant()::equals).orElse(true))
                .toList();
        call.answerWhenDurable(queue, answer -> {
            for (GranteePermission each : listed) {
                ObjectNode item = answer.withArrayProperty("GrantList").addObject();
                item.putObject("Grantee")
                        .put("ID", each.grantee())
                        .put("DisplayName", displayName(call, each.grantee()));
                item.put("Permission", each.grant().name());
            }
        });
    }

    private static Stream<GranteePermission> held(PolicyEditor policy) {
        return policy.allowances().stream()
                .flatMap(allowance -> Stream.of(Grant.values())
                        .filter(grant -> grant.isIn(allowance))
                        .map(grant -> new GranteePermission(allowance.grantee(), grant)))
                .distinct();
    }

    private static GranteePermission stated(ActionCall call) {
        return new GranteePermission(
                grantee(call).orElseThrow(() -> AwsException.missing(AwsService.SQS, "Grantee.ID")),
                grant(call).orElseThrow(() -> AwsException.missing(AwsService.SQS, "Permission")));
    }

    private static Optional<Grant> grant(ActionCall call) {
        return call.parameters()
                .nonEmpty("Permission")
                .map(name -> Stream.of(Grant.values())
                        .filter(grant -> grant.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> AwsException.invalid(
                                "Permission", name, "Must be ReceiveMessage, SendMessage or FullControl.")));
    }

    /**
     * Accepts an account id, a user's ARN, or the name of a user with an access key. The name serves as e-mail address.
     */
    private static Optional<String> grantee(ActionCall call) {
        ActionParameters grantee = call.parameters().structure("Grantee");
        Catalog catalog = call.caller().broker().catalog();
        return grantee.nonEmpty("ID")
                .or(() -> grantee.nonEmpty("EmailAddress"))
                .map(id -> PolicyEditor.grantee(id)
                        .or(() -> Stream.ofNullable(catalog.users().get(id))
                                .flatMap(user -> user.keys().stream())
                                .findFirst()
                                .map(key -> new IamUser(
                                                requireNonNull(catalog.accounts()
                                                                .get(key.vhost()))
                                                        .id(),
                                                id)
                                        .arn()))
                        .orElseThrow(() -> AwsException.invalid(
                                "Grantee", id, "It is not an account's id, or a user who has an access key.")));
    }

    private static String displayName(ActionCall call, String grantee) {
        return call.caller()
                .broker()
                .authenticator()
                .accountWithId(grantee)
                .map(Catalog.Account::vhost)
                .orElse(grantee.substring(grantee.indexOf('/') + 1));
    }
}
