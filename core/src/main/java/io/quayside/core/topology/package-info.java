/**
 * What users declare: queues, exchanges and bindings, as plain values.
 */
@NullMarked
package io.quayside.core.topology;

import org.jspecify.annotations.NullMarked;
