/**
 * Makes several servers one. {@link io.quayside.cluster.Cluster} is the way in.
 */
@NullMarked
package io.quayside.cluster;

import org.jspecify.annotations.NullMarked;
