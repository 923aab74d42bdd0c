/**
 * RabbitMQ's JSON for vhosts, users, topology and policies, read into the core's values.
 */
@NullMarked
package io.quayside.admin.definitions;

import org.jspecify.annotations.NullMarked;
