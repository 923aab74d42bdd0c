/**
 * The management port, which answers on RabbitMQ's paths.
 */
@NullMarked
package io.quayside.admin;

import org.jspecify.annotations.NullMarked;
