/**
 * Frameworks that wrap a message one way on RabbitMQ and another on SQS.
 */
@NullMarked
package io.quayside.mapping.dialect;

import org.jspecify.annotations.NullMarked;
