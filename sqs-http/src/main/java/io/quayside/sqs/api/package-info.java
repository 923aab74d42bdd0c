/**
 * SQS's vocabulary, whatever the wire protocol: its errors, its parameters, and its names for queues.
 */
@NullMarked
package io.quayside.sqs.api;

import org.jspecify.annotations.NullMarked;
