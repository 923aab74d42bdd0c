/**
 * The SQS door: HTTP in, one action for each request, AWS's JSON protocol out.
 */
@NullMarked
package io.quayside.sqs;

import org.jspecify.annotations.NullMarked;
