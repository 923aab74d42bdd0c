/**
 * What users declare: queues, exchanges, bindings and policies, as plain values, and the rules that follow from them.
 */
@NullMarked
package io.quayside.core.topology;

import org.jspecify.annotations.NullMarked;
