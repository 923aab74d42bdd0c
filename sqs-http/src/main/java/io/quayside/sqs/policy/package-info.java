/**
 * The access policies of queues and topics: what they may say, and what they say of a request.
 */
@NullMarked
package io.quayside.sqs.policy;

import org.jspecify.annotations.NullMarked;
