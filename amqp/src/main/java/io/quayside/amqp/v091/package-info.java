/**
 * AMQP 0-9-1 as RabbitMQ speaks it: frames in, requests to the core, frames out.
 */
@NullMarked
package io.quayside.amqp.v091;

import org.jspecify.annotations.NullMarked;
