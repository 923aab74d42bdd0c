/**
 * RabbitMQ's runtime parameters and limits. It may touch {@code api}, {@code api.access}, {@code api.bridges},
 * {@code definitions} and {@code http}.
 */
@NullMarked
package io.quayside.admin.api.parameters;

import org.jspecify.annotations.NullMarked;
