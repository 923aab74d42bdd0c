/**
 * Messages as AMQP 0-9-1 encodes them. A stored message's head is its property flags and property list.
 */
@NullMarked
package io.quayside.mapping.amqp091;

import org.jspecify.annotations.NullMarked;
