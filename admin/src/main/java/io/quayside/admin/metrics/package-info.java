/**
 * Micrometer's meters, for Prometheus and for JMX.
 */
@NullMarked
package io.quayside.admin.metrics;

import org.jspecify.annotations.NullMarked;
