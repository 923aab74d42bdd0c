package io.quayside.sqs.action;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the results of a batch. Its entries reach the core together, but succeed or fail independently. */
public final class BatchResults {
    private static final int MAX_ENTRIES = 10;
    private static final int MAX_ID_LENGTH = 80;

    /** Errors that concern the queue, the user or the server, and not one entry. */
    private static final Set<AwsError> SHARED = Set.of(
            AwsError.NO_SUCH_QUEUE,
            AwsError.NOT_FOUND,
            AwsError.ACCESS_DENIED,
            AwsError.NOT_AUTHORIZED,
            AwsError.OVER_LIMIT,
            AwsError.UNAVAILABLE);

    private final ActionCall call;
    private final ObjectNode answer = JsonNodeFactory.instance.objectNode();
    private int unanswered;
    private @Nullable AwsException sharedFault;

    private BatchResults(ActionCall call, int entries) {
        this.call = call;
        this.unanswered = entries;
    }

    /** Returns a call for each entry. The batch is answered when the last of them has finished. */
    public static List<ActionCall> entriesOf(ActionCall call) {
        List<ActionParameters> entries = call.parameters().structures("Entries");
        check(entries, call.service() == AwsService.SNS);
        BatchResults batch = new BatchResults(call, entries.size());
        return entries.stream().map(batch::invocation).toList();
    }

    private ActionCall invocation(ActionParameters entry) {
        String id = entry.required("Id");
        return new ActionCall(
                call.caller(),
                call.service(),
                call.action(),
                entry,
                result -> succeed(id, result),
                fault -> fail(id, fault));
    }

    private static void check(List<ActionParameters> entries, boolean isSns) {
        if (entries.isEmpty()) {
            throw new AwsException(AwsError.EMPTY_BATCH, "There should be at least one entry in the request.");
        }
        if (entries.size() > MAX_ENTRIES) {
            throw new AwsException(
                    AwsError.TOO_MANY_ENTRIES,
                    isSns
                            ? "The batch request contains more entries than permissible."
                            : "Maximum number of entries per request are 10. You have sent " + entries.size() + ".");
        }
        Set<String> ids = new HashSet<>();
        for (ActionParameters entry : entries) {
            String id = entry.text("Id").orElse("");
            if (id.length() > MAX_ID_LENGTH || !isWord(id)) {
                throw new AwsException(
                        AwsError.INVALID_ENTRY_ID,
                        isSns
                                ? "The Id of a batch entry in the batch request "
                                        + (id.length() > MAX_ID_LENGTH
                                                ? "is too long: "
                                                : "contains an impermissible character: ")
                                        + id
                                : "A batch entry id can only contain alphanumeric characters, hyphens and underscores. It can be at most 80 letters long.");
            }
            if (!ids.add(id)) {
                throw new AwsException(
                        AwsError.ENTRY_IDS_NOT_DISTINCT,
                        isSns
                                ? "Two or more batch entries in the request have the same Id."
                                : "Id " + id + " repeated.");
            }
        }
    }

    /** True for one or more ASCII letters, digits, hyphens and underscores. */
    private static boolean isWord(String id) {
        for (int i = 0; i < id.length(); i++) {
            char c = id.charAt(i);
            if (c > 'z' || !(Character.isLetterOrDigit(c) || c == '-' || c == '_')) {
                return false;
            }
        }
        return !id.isEmpty();
    }

    private void succeed(String id, ObjectNode result) {
        answer.withArrayProperty("Successful").addObject().put("Id", id).setAll(result);
        finishIfLast();
    }

    private void fail(String id, AwsException fault) {
        if (SHARED.contains(fault.error)) {
            sharedFault = fault;
        }
        answer.withArrayProperty("Failed")
                .addObject()
                .put("Id", id)
                .put("SenderFault", fault.error.isSendersFault())
                .put("Code", fault.error.code(call.service()))
                .put("Message", fault.text());
        finishIfLast();
    }

    private void finishIfLast() {
        if (--unanswered > 0) {
            return;
        }
        if (sharedFault != null && !answer.has("Successful")) {
            call.onFault().accept(sharedFault);
            return;
        }
        // SQS omits an empty list, but SNS includes it.
        if (call.service() == AwsService.SNS) {
            List.of("Successful", "Failed").forEach(answer::withArrayProperty);
        }
        call.onAnswer().accept(answer);
    }
}
