/** Clients that misbehave, and one that behaves well and must not notice them. */
@NullMarked
package io.quayside.bench.stress;

import org.jspecify.annotations.NullMarked;
