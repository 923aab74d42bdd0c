/**
 * Load generators. Those that are our own take as little of the machine as they can.
 */
@NullMarked
package io.quayside.bench.load;

import org.jspecify.annotations.NullMarked;
