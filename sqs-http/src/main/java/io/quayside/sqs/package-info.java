/**
 * The door for SQS, SNS and STS: an HTTP connection, and the table of actions.
 */
@NullMarked
package io.quayside.sqs;

import org.jspecify.annotations.NullMarked;
