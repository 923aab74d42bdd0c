/**
 * Wires the core and the doors into a server. {@link io.quayside.gateway.Quayside} can be embedded.
 */
@NullMarked
package io.quayside.gateway;

import org.jspecify.annotations.NullMarked;
