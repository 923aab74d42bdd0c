/**
 * The ends of a bridge that are SQS queues and SNS topics elsewhere, through AWS's SDK.
 */
@NullMarked
package io.quayside.bridge.aws;

import org.jspecify.annotations.NullMarked;
