/**
 * Where a vhost's facts become durable, and where bodies and pages go when they leave memory.
 * The writer calls in without ever waiting, and hears back through callbacks.
 */
@NullMarked
package io.quayside.core.journal;

import org.jspecify.annotations.NullMarked;
