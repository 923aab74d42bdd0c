package io.quayside.core.consume;

import io.quayside.core.queue.Queue;
import io.quayside.core.session.StreamDelivery;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A lease that no session holds any longer. Its owner must end it through the {@link LeaseManager}.
 *
 * @param stickyGroup a digest of the name of the message's sticky group, if it is in one
 */
public record DetachedLease(
        Queue queue,
        long messageId,
        @Nullable UUID stickyGroup,
        @Nullable StreamDelivery streamDelivery) {}
