/**
 * The ends of a bridge that are queues and exchanges of this server.
 */
@NullMarked
package io.quayside.bridge.local;

import org.jspecify.annotations.NullMarked;
