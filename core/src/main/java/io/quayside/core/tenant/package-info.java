/**
 * What vhosts and users use of a server: the counts behind their limits, and the rule that leaves room for other
 * tenants. Reads the catalog, and touches no vhost's state, no socket and no file.
 */
@NullMarked
package io.quayside.core.tenant;

import org.jspecify.annotations.NullMarked;
