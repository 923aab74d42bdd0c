package io.quayside.sqs.sts;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.Role;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.identity.role.RoleSession;
import io.quayside.identity.role.RoleSessionTokens;
import io.quayside.mapping.Protocols;
import io.quayside.net.HttpRequestSource;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.SqsContext;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.policy.IamUser;
import io.quayside.sqs.policy.RoleArn;
import io.quayside.sqs.signature.RequestSigner;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** One call of AssumeRole or AssumeRoleWithWebIdentity. Any node answers it, and nothing is stored. */
public final class AssumeRoleActions {
    private static final int MIN_SECONDS = 900;
    private static final int DEFAULT_SECONDS = 3600;
    private static final Pattern SESSION_NAME = Pattern.compile("[\\w+=,.@-]{2,64}");

    /** Ignoring one of these would give a session more rights, or fewer checks, than its caller expects. */
    private static final List<String> UNSUPPORTED = List.of(
            "Policy",
            "PolicyArns",
            "Tags",
            "TransitiveTagKeys",
            "SourceIdentity",
            "SerialNumber",
            "TokenCode",
            "ProvidedContexts",
            "ProviderId");

    private final SqsContext context;
    private final HttpRequestSource source;
    private final ActionParameters parameters;
    private final RoleArn arn;
    private final String sessionName;

    public AssumeRoleActions(SqsContext context, HttpRequestSource source, ActionParameters parameters) {
        this.context = context;
        this.source = source;
        this.parameters = parameters;
        this.arn = RoleArn.parse(parameters.required("RoleArn"))
                .orElseThrow(() -> invalid("RoleArn must be like arn:aws:iam::000000000000:role/NAME."));
        this.sessionName = parameters.required("RoleSessionName");
        if (!SESSION_NAME.matcher(sessionName).matches()) {
            throw invalid("RoleSessionName must be 2 to 64 letters, digits or characters of _+=,.@-");
        }
        for (String name : UNSUPPORTED) {
            if (parameters.hasContent(name)) {
                throw invalid("The parameter " + name
                        + " is not supported. A session has the permissions of its role's user.");
            }
        }
    }

    private static AssumeRoleActions of(ActionCall call) {
        return new AssumeRoleActions(call.caller().sqsContext(), call.caller().source(), call.parameters());
    }

    public static void withKey(ActionCall call) {
        RequestSigner signer = call.caller().signer();
        AssumeRoleActions action = of(call);
        String user = signer.user().name();
        RoleSession.Caller caller = new RoleSession.LocalUser(user);
        Role role = action.roleThatTrusts(caller).orElseThrow(() -> action.denied(user, "sts:AssumeRole"));
        // Otherwise a role that trusts its own user would make a session last for ever.
        RoleSession earlier = signer.session();
        call.onAnswer().accept(action.issue(role, caller, user, earlier == null ? Instant.MAX : earlier.expiry()));
    }

    /** For the few clients that sign this action too. */
    public static void withWebIdentity(ActionCall call) {
        of(call).withWebIdentity(call.caller().loop(), call.onAnswer(), call.onFault());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to one of the two callbacks.
    public void withWebIdentity(Executor loop, Consumer<ObjectNode> onAnswer, Consumer<AwsException> onFault) {
        context.webIdentities
                .verify(parameters.required("WebIdentityToken"))
                .whenCompleteAsync(
                        (holder, failure) -> {
                            try {
                                if (failure != null) {
                                    throw refused(LoginRefusedException.from(failure));
                                }
                                onAnswer.accept(issueTo(holder));
                            } catch (AwsException fault) {
                                onFault.accept(fault);
                            }
                        },
                        loop);
    }

    /** @param holder the same workload, once for each audience of its token */
    private ObjectNode issueTo(List<Role.WebIdentity> holder) {
        for (Role.WebIdentity identity : holder) {
            RoleSession.Caller caller = new RoleSession.Workload(identity);
            Optional<Role> role = roleThatTrusts(caller);
            if (role.isPresent()) {
                return issue(role.get(), caller, identity.subject(), Instant.MAX)
                        .put("SubjectFromWebIdentityToken", identity.subject())
                        .put("Provider", identity.issuer())
                        .put("Audience", identity.audience());
            }
        }
        throw denied(
                holder.get(0).subject(),
                "sts:AssumeRoleWithWebIdentity for the audience "
                        + holder.stream().map(Role.WebIdentity::audience).toList());
    }

    private Optional<Role> roleThatTrusts(RoleSession.Caller caller) {
        return namedRole().filter(caller::isTrustedBy);
    }

    private Optional<Role> namedRole() {
        Catalog catalog = context.broker.catalog();
        return catalog.roles()
                .find(arn.name())
                .filter(role -> requireNonNull(catalog.accounts().get(role.vhost()))
                        .id()
                        .equals(arn.account()));
    }

    private ObjectNode issue(Role role, RoleSession.Caller caller, String callerName, Instant latestExpiry) {
        long seconds = parameters
                .number("DurationSeconds", 0, Integer.MAX_VALUE)
                .orElse(Math.min(DEFAULT_SECONDS, role.maxSessionSeconds()));
        if (seconds < MIN_SECONDS || seconds > role.maxSessionSeconds()) {
            throw invalid(
                    "DurationSeconds must be from " + MIN_SECONDS + " to the role's " + role.maxSessionSeconds() + ".");
        }
        Instant asked = context.broker.clock().instant().plusSeconds(seconds).truncatedTo(ChronoUnit.SECONDS);
        RoleSessionTokens tokens = context.roleTokens;
        RoleSession session = new RoleSession(
                role.name(),
                sessionName,
                caller,
                tokens.newKeyId(),
                asked.isBefore(latestExpiry) ? asked : latestExpiry);
        record(callerName, session);

        IamUser assumed = new IamUser(arn.account(), role.user(), session);
        ObjectNode answer = JsonNodeFactory.instance.objectNode();
        answer.putObject("Credentials")
                .put("AccessKeyId", session.keyId())
                .put("SecretAccessKey", tokens.secretOf(session))
                .put("SessionToken", tokens.write(session))
                .put("Expiration", session.expiry().toString());
        answer.putObject("AssumedRoleUser").put("Arn", assumed.arn()).put("AssumedRoleId", assumed.userId());
        return answer;
    }

    private void record(String callerName, RoleSession session) {
        AuditAction action = AuditAction.of("role.assumed")
                .with("name", session.role())
                .with("session", session.name())
                .with("access_key_id", session.keyId());
        context.broker
                .audit()
                .record(
                        actor(callerName),
                        session.caller() instanceof RoleSession.Workload workload
                                ? action.with("issuer", workload.identity().issuer())
                                : action);
    }

    /** Only the audit trail tells a missing role from one that does not trust the caller. */
    private AwsException denied(String callerName, String action) {
        String why = "'" + callerName + "' is not authorized to perform: " + action + " on resource: " + arn;
        String cause = namedRole().isPresent() ? "the role does not trust the caller" : "the account has no such role";
        context.broker.audit().recordRefusedLogin(actor(callerName), cause + ": " + why);
        return new AwsException(AwsError.ACCESS_DENIED, why);
    }

    private AwsException refused(LoginRefusedException refusal) {
        context.broker.audit().recordRefusedLogin(actor(refusal.user()), refusal.reason());
        AwsError error = switch (refusal.kind()) {
            case EXPIRED_TOKEN -> AwsError.EXPIRED_IDENTITY_TOKEN;
            case UNAVAILABLE -> AwsError.ISSUER_UNREACHABLE;
            case INVALID_TOKEN, WRONG_CREDENTIALS -> AwsError.INVALID_IDENTITY_TOKEN;
        };
        return new AwsException(error, refusal.reasonForClient().orElse(""));
    }

    private Actor actor(String name) {
        return Actor.of(name, source.client(), Protocols.SQS);
    }

    private static AwsException invalid(String why) {
        return new AwsException(AwsError.VALIDATION, why);
    }
}
