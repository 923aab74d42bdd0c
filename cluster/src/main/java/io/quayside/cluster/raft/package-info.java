/**
 * All that touches Apache Ratis. It orders parcels of bytes, and knows nothing of what they mean.
 */
@NullMarked
package io.quayside.cluster.raft;

import org.jspecify.annotations.NullMarked;
