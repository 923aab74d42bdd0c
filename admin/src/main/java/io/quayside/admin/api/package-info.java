/**
 * RabbitMQ's management API and our additions to it, one file for each kind of thing.
 */
@NullMarked
package io.quayside.admin.api;

import org.jspecify.annotations.NullMarked;
