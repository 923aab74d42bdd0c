/**
 * The server's side of AMQP 1.0's transport layer: frames, and the endpoints of a connection, its sessions and its links. It
 * uses Proton-J's types and codec, and knows nothing of queues. Proton-J's own engine takes 96 KiB for each connection.
 */
@NullMarked
package io.quayside.amqp.v10.endpoint;

import org.jspecify.annotations.NullMarked;
