/**
 * Messages as SQS shows them. A stored message's head is its attributes, and its body is UTF-8 text.
 */
@NullMarked
package io.quayside.mapping.sqs;

import org.jspecify.annotations.NullMarked;
