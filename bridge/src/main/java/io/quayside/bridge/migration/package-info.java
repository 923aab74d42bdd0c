/**
 * While applications move off RabbitMQ, keeps its queues and ours acting as one.
 */
@NullMarked
package io.quayside.bridge.migration;

import org.jspecify.annotations.NullMarked;
