/**
 * What the doors and the cluster share about connections: how many there may be and what they may hold, where a client is,
 * and how it is taken to another node.
 */
@NullMarked
package io.quayside.net;

import org.jspecify.annotations.NullMarked;
