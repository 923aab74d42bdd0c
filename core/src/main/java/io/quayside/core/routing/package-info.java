/**
 * Where one exchange sends a message: one router for each type. Knows queues and other exchanges by name only.
 */
@NullMarked
package io.quayside.core.routing;

import org.jspecify.annotations.NullMarked;
