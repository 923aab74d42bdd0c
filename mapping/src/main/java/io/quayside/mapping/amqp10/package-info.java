/**
 * Messages as AMQP 1.0 and JMS encode them. A stored message's head is its annotations section,
 * and its body is all that follows: the part that the specification forbids a broker to change.
 */
@NullMarked
package io.quayside.mapping.amqp10;

import org.jspecify.annotations.NullMarked;
