/**
 * Links to RabbitMQ, SQS, SNS and HTTP endpoints. {@link io.quayside.bridge.Bridges} stores and runs them.
 */
@NullMarked
package io.quayside.bridge;

import org.jspecify.annotations.NullMarked;
