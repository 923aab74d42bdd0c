/** Carries audit events to the vhosts' event exchanges. It reaches a vhost only through the API, as a client does. */
@NullMarked
package io.quayside.core.events;

import org.jspecify.annotations.NullMarked;
