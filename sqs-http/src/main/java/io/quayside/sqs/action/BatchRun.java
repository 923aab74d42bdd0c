package io.quayside.sqs.action;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs one action for each entry of a batch. Entries succeed and fail apart, and reach the core together. */
final class BatchRun {
    private static final int MAX_ENTRIES = 10;
    private static final Pattern ID = Pattern.compile("[\\w-]{1,80}");

    private final Invocation call;
    private final ObjectNode answer = JsonNodeFactory.instance.objectNode();
    private final ArrayNode successful = answer.putArray("Successful");
    private final ArrayNode failed = answer.putArray("Failed");
    private int unanswered;

    /** A fault that is the queue's or the server's, not one entry's. */
    private @Nullable SqsFault sharedFault;

    BatchRun(Invocation call) {
        this.call = call;
    }

    void start(Actions.MessageAction action) {
        QueueNames.Located queue = call.queue();
        List<Parameters> entries = call.parameters().structures("Entries");
        check(entries);
        unanswered = entries.size();
        for (Parameters entry : entries) {
            String id = entry.required("Id");
            try {
                action.run(
                        new Invocation(call.caller(), entry, result -> succeed(id, result), fault -> fail(id, fault)),
                        queue);
            } catch (SqsFault fault) {
                fail(id, fault);
            }
        }
    }

    private static void check(List<Parameters> entries) {
        if (entries.isEmpty()) {
            throw new SqsFault(SqsError.EMPTY_BATCH, "There should be at least one entry in the request.");
        }
        if (entries.size() > MAX_ENTRIES) {
            throw new SqsFault(
                    SqsError.TOO_MANY_ENTRIES,
                    "Maximum number of entries per request are 10. You have sent " + entries.size() + ".");
        }
        Set<String> ids = new HashSet<>();
        for (Parameters entry : entries) {
            String id = entry.text("Id").orElse("");
            if (!ID.matcher(id).matches()) {
                throw new SqsFault(
                        SqsError.INVALID_ENTRY_ID,
                        "A batch entry id can only contain alphanumeric characters, hyphens and underscores. It can be at most 80 letters long.");
            }
            if (!ids.add(id)) {
                throw new SqsFault(SqsError.ENTRY_IDS_NOT_DISTINCT, "Id " + id + " repeated.");
            }
        }
    }

    private void succeed(String id, ObjectNode result) {
        successful.add(result.put("Id", id));
        finishIfLast();
    }

    private void fail(String id, SqsFault fault) {
        if (fault.error == SqsError.NO_SUCH_QUEUE || !fault.error.isSendersFault()) {
            sharedFault = fault;
        }
        failed.addObject()
                .put("Id", id)
                .put("SenderFault", fault.error.isSendersFault())
                .put("Code", fault.error.queryCode)
                .put("Message", fault.getMessage());
        finishIfLast();
    }

    private void finishIfLast() {
        if (--unanswered > 0) {
            return;
        }
        if (sharedFault != null && successful.isEmpty()) {
            call.onFault().accept(sharedFault);
        } else {
            call.onAnswer().accept(answer);
        }
    }
}
