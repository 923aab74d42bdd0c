/**
 * Which queues a message reaches: one router for each type of exchange. Knows queues by name only.
 */
@NullMarked
package io.quayside.core.routing;

import org.jspecify.annotations.NullMarked;
