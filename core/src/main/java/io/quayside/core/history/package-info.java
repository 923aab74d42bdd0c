/**
 * The depth and traffic of the vhosts that this node leads, over the last day. It runs off the writers' threads, and may
 * touch {@code api}, {@code report}, {@code memory} and {@code disk}.
 */
@NullMarked
package io.quayside.core.history;

import org.jspecify.annotations.NullMarked;
