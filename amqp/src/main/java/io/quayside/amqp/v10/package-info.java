/**
 * AMQP 1.0, on Proton-J's engine. Each link is a session of the core.
 */
@NullMarked
package io.quayside.amqp.v10;

import org.jspecify.annotations.NullMarked;
