package io.quayside.sqs.action;

import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.ResourceDirectory;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.topology.DirectoryEntry;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.Protocols;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.AccessPolicy.Decision;
import io.quayside.sqs.policy.AccessRequest;
import io.quayside.sqs.policy.PolicyActions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the queue or topic that a request names, and applies its access policy. The core checks user permissions later.
 */
public record ResourceResolver(ActionCall call) {
    public Optional<ResolvedResource<QueueDefinition>> queue(Arn arn) {
        return find(arn, LocalVhost::queues);
    }

    public Optional<ResolvedResource<ExchangeDefinition>> topic(Arn arn) {
        return find(arn, LocalVhost::exchanges);
    }

    /**
     * Returns a grant for a queue that the request will send messages to, if the queue's policy allows the caller to
     * send.
     */
    public Set<Resource> grantToSend(AwsAccount account, String queue) {
        return account.vhost()
                .queues()
                .findByOwnName(queue)
                .filter(entry -> evaluatePolicy(account, entry, AwsService.SQS, "SendMessage") == Decision.ALLOW)
                .map(entry -> Set.of(entry.resource()))
                .orElse(Set.of());
    }

    /** Like {@link #grantToSend}, but throws if the policy denies sending. */
    public Set<Resource> authorizeSend(AwsAccount account, DirectoryEntry<QueueDefinition> queue) {
        return authorize(account, queue, AwsService.SQS, "SendMessage").granted();
    }

    /**
     * Authorises a second action that the request implies. Neither may be denied, and a grant requires both to be
     * allowed.
     */
    public ResolvedResource<QueueDefinition> authorizeAlso(ResolvedResource<QueueDefinition> queue, String action) {
        ResolvedResource<QueueDefinition> other = authorize(queue.account(), queue.entry(), AwsService.SQS, action);
        return other.granted().isEmpty() ? other : queue;
    }

    /** A caller without access to the account cannot tell a missing resource from a forbidden one. */
    private <D> Optional<ResolvedResource<D>> find(Arn arn, Function<LocalVhost, ResourceDirectory<D>> directory) {
        return call.caller().account(arn.account()).flatMap(account -> {
            Optional<ResolvedResource<D>> target = directory
                    .apply(account.vhost())
                    .find(arn.name())
                    .map(entry -> authorize(account, entry, call.service(), call.action()));
            if (target.isEmpty() || target.get().granted().isEmpty()) {
                objection(account).ifPresent(why -> {
                    throw denied(account, why);
                });
            }
            return target;
        });
    }

    private AwsException denied(AwsAccount account, String why) {
        RequestContext caller = call.caller();
        caller.broker()
                .audit()
                .recordRefusal(
                        Actor.of(caller.signer().user().name(), caller.source().client(), Protocols.SQS),
                        AuditAction.refusedRequest(account.vhost().name(), call.action()),
                        why);
        return AwsException.denied(call.service(), why);
    }

    private <D> ResolvedResource<D> authorize(
            AwsAccount account, DirectoryEntry<D> entry, AwsService service, String action) {
        Decision decision = evaluatePolicy(account, entry, service, action);
        if (decision == Decision.DENY && !isAdministratorChangingPolicy()) {
            throw denied(
                    account,
                    "User: " + call.caller().identity().arn() + " is not authorized to perform: " + service.label + ":"
                            + action + " on resource: "
                            + new Arn(service, account.id(), entry.name())
                                    .in(call.caller().region()) + " with an explicit deny in a resource-based policy");
        }
        boolean grants = decision == Decision.ALLOW
                && (service == AwsService.SNS
                        || account.id().equals(call.caller().defaultAccountId())
                        || PolicyActions.SHARED_BY_SQS.contains(PolicyActions.base(action)));
        return new ResolvedResource<>(account, entry, grants ? Set.of(entry.resource()) : Set.of());
    }

    private Decision evaluatePolicy(AwsAccount account, DirectoryEntry<?> entry, AwsService service, String action) {
        String policy = entry.metadata().accessPolicy();
        if (policy.isEmpty()) {
            return Decision.NO_MATCH;
        }
        RequestContext caller = call.caller();
        List<String> resources = Stream.of(entry.name(), entry.alias().name())
                .map(name -> new Arn(service, account.id(), name).in(""))
                .toList();
        Map<String, String> parameters = action.equals("Subscribe") ? subscriber(account) : Map.of();
        return caller.sqsContext()
                .policy(policy, service)
                .evaluate(new AccessRequest(
                        caller.identity(),
                        caller.source().address(),
                        caller.source().isSecure(),
                        caller.broker().clock().instant(),
                        PolicyActions.namesOf(service, action),
                        resources,
                        parameters));
    }

    /** The condition keys of a Subscribe. A queue's ARN is made canonical, whichever spelling the caller used. */
    private Map<String, String> subscriber(AwsAccount account) {
        String endpoint = call.parameters().text("Endpoint").orElse("");
        String canonical = Arn.parse(AwsService.SQS, endpoint)
                .map(arn -> account.queue(arn)
                        .map(queue -> account.queueArn(queue.name()))
                        .orElse(arn)
                        .in(call.caller().region()))
                .orElse(endpoint);
        return Map.of(
                "sns:protocol",
                call.parameters().required("Protocol").toLowerCase(Locale.ROOT),
                "sns:endpoint",
                canonical);
    }

    /** Otherwise a policy that denies everything could never be removed. AWS allows an account's root user the same. */
    private boolean isAdministratorChangingPolicy() {
        ActionParameters parameters = call.parameters();
        return call.caller().signer().user().isAdministrator()
                && switch (call.action()) {
                    case "SetQueueAttributes" ->
                        parameters.structure("Attributes").names().equals(List.of("Policy"));
                    case "SetTopicAttributes" ->
                        parameters.text("AttributeName").equals(Optional.of("Policy"));
                    default -> false;
                };
    }

    private Optional<String> objection(AwsAccount account) {
        return call.caller()
                .broker()
                .authenticator()
                .principal(call.caller().signer().user().name(), account.vhost().name())
                .refusalReason();
    }
}
