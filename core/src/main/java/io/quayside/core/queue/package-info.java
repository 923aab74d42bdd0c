/**
 * Queues as data: lanes of pages, the entries that have left them, and the caches of pages and bodies.
 * Decides nothing and records nothing; only the writer's thread touches it.
 */
@NullMarked
package io.quayside.core.queue;

import org.jspecify.annotations.NullMarked;
