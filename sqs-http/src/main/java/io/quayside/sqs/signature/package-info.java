/**
 * Checks AWS Signature Version 4.
 */
@NullMarked
package io.quayside.sqs.signature;

import org.jspecify.annotations.NullMarked;
