/**
 * The actions of SNS.
 */
@NullMarked
package io.quayside.sqs.topic;

import org.jspecify.annotations.NullMarked;
