/**
 * The writer's work for streams: retention, the archives of exchanges, the queues that read a stream from a stored position,
 * and replays. It may use the writer's packages up to {@code declare}.
 */
@NullMarked
package io.quayside.core.stream;

import org.jspecify.annotations.NullMarked;
