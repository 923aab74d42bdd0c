/**
 * The AMQP door. One port serves both versions, told apart by the protocol header.
 */
@NullMarked
package io.quayside.amqp;

import org.jspecify.annotations.NullMarked;
