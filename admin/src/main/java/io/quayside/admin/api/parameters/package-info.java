/** RabbitMQ's runtime parameters and limits. It may touch {@code api} and {@code http}. */
@NullMarked
package io.quayside.admin.api.parameters;

import org.jspecify.annotations.NullMarked;
