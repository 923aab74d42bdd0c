/**
 * AMQP 1.0, with the AMQP JMS mapping. Each link and each transaction is a session in the core.
 * Independent of the AMQP 0-9-1 package.
 */
@NullMarked
package io.quayside.amqp.v10;

import org.jspecify.annotations.NullMarked;
