package io.quayside.sqs.action;

import io.quayside.core.access.User;
import io.quayside.core.api.Alarm;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checks that SendMessage and Publish share. */
public final class SendValidation {
    private SendValidation() {}

    /** Reads a group id, a deduplication id or a receive attempt id. */
    public static @Nullable String id(ActionCall call, String parameter) {
        String id = call.parameters().text(parameter).orElse(null);
        if (id != null && !SqsRules.allowsId(id)) {
            throw AwsException.invalid(
                    call.service(),
                    parameter,
                    id,
                    parameter + " can only include alphanumeric and punctuation characters. 1 to 128 in length.");
        }
        return id;
    }

    /** Returns empty if the text is not base64. */
    public static Optional<Value> binary(String base64) {
        try {
            return Optional.of(new Value.Binary(Base64.getDecoder().decode(base64)));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    public static Message toMessage(ActionCall call, SqsMessage sent, Route route) {
        RequestContext caller = call.caller();
        User user = caller.signer().user();
        try {
            return sent.toMessage(caller.broker().clock().millis(), route, claimed -> {
                if (!caller.broker().authenticator().mayClaim(user, claimed)) {
                    throw AwsException.invalid(
                            call.service(),
                            "amqp.user-id",
                            claimed,
                            "The authenticated user is '" + user.name() + "'.");
                }
            });
        } catch (MalformedException e) {
            throw new AwsException(
                    call.service() == AwsService.SNS ? AwsError.INVALID_MESSAGE_ATTRIBUTE : AwsError.INVALID_VALUE,
                    "One or more parameters are invalid. Reason: " + e.text());
        }
    }

    /** HTTP cannot pause a sender, so a sender that should wait gets an error that the SDKs retry. */
    public static void requireRoom(ActionCall call, AwsAccount account, int messages, long bytes) {
        Alarm alarm = account.vhost().alarm();
        if (alarm != null) {
            throw new AwsException(
                    AwsError.UNAVAILABLE,
                    "The server is " + alarm.text() + ". Try again when consumers have made room.");
        } else if (!account.vhost().hasRoomToPublish(bytes)) {
            throw new AwsException(AwsError.THROTTLED, "Too many large messages are waiting to be stored. Try again.");
        }
        call.caller()
                .broker()
                .tenants()
                .tryPublish(call.caller().signer().user().name(), messages)
                .ifPresent(why -> {
                    throw new AwsException(AwsError.THROTTLED, why);
                });
    }
}
