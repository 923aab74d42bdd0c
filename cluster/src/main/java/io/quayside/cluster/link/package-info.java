/**
 * The connections between nodes: who may make them, and the calls that they carry.
 */
@NullMarked
package io.quayside.cluster.link;

import org.jspecify.annotations.NullMarked;
