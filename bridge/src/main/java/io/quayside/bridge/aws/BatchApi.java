package io.quayside.bridge.aws;

import io.quayside.mapping.sqs.SqsMessage;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;

/** SendMessageBatch or PublishBatch. */
interface BatchApi {
    /** @param id its place in the pump's batch */
    record Entry(int id, SqsMessage message) {}

    /** @param bySender whether AWS says that the fault is in the request */
    record Failure(String code, String text, boolean bySender) {}

    int maxBatchBytes();

    /** Answers by the entries' ids. An entry that it does not mention may or may not have been taken. */
    void send(List<Entry> entries, IntConsumer taken, BiConsumer<Integer, Failure> failed);

    void close();
}
