/**
 * A vhost and its one writer, which decides on requests, records the decisions as facts, and then tells.
 * Doors use {@link io.quayside.core.vhost.Vhost}, {@link io.quayside.core.vhost.Client} and
 * {@link io.quayside.core.vhost.Session}. All else here belongs to the writer's thread.
 */
@NullMarked
package io.quayside.core.vhost;

import org.jspecify.annotations.NullMarked;
