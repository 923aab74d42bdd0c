/**
 * A vhost in a cluster: its journal on the leader and on the others, and the way to it from another node.
 */
@NullMarked
package io.quayside.cluster.vhost;

import org.jspecify.annotations.NullMarked;
