package io.quayside.bridge.migration;

import io.quayside.bridge.local.LocalTarget;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.pump.ErrorText;
import io.quayside.bridge.pump.PumpInbox;
import io.quayside.bridge.pump.SendResult;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.Request;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;

/** Publishes batches here, for a thread that waits for each. No message is taken after one that was refused. */
final class StreamAppender implements AutoCloseable {
    private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    private final LocalTarget target;
    private Iterator<Request.Publish> unsent = List.<Request.Publish>of().iterator();

    StreamAppender(MigrationContext migration) throws IOException, InterruptedException {
        target = new LocalTarget(migration::vhost, new Request.Barrier(), delivery -> unsent.next(), tasks::add);
        await(target.connect());
    }

    void append(List<Request.Publish> copies) throws IOException, InterruptedException {
        unsent = copies.iterator();
        List<Delivery> batch = copies.stream()
                .map(copy -> PumpInbox.remote(copy.message(), false))
                .toList();
        for (SendResult result : await(target.send(batch))) {
            if (result.kind() != SendResult.Kind.ACCEPTED) {
                throw new IOException(result.reason());
            }
        }
    }

    private <T> T await(CompletableFuture<T> answer) throws IOException, InterruptedException {
        while (!answer.isDone()) {
            tasks.take().run();
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw new IOException(ErrorText.of(e));
        }
    }

    @Override
    public void close() {
        target.close();
    }
}
