/**
 * The actions of SQS.
 */
@NullMarked
package io.quayside.sqs.queue;

import org.jspecify.annotations.NullMarked;
