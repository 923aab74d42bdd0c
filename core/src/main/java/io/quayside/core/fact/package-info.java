/**
 * The facts that change a vhost, and the bytes that they and messages are stored as.
 */
@NullMarked
package io.quayside.core.fact;

import org.jspecify.annotations.NullMarked;
