/**
 * HTTP for the management port: requests in, answers out, and the table between. Knows nothing of queues.
 */
@NullMarked
package io.quayside.admin.http;

import org.jspecify.annotations.NullMarked;
