/**
 * Compares the two brokers' exported definitions with how they were when a migration started. It works on JSON alone,
 * and touches neither broker.
 */
@NullMarked
package io.quayside.bridge.migration.definitions;

import org.jspecify.annotations.NullMarked;
