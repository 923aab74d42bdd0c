/**
 * One handler for each SQS action. They read parameters, ask the core, and describe its answer.
 */
@NullMarked
package io.quayside.sqs.action;

import org.jspecify.annotations.NullMarked;
