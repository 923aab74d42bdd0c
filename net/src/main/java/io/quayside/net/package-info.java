/**
 * What the doors and the cluster share about connections: where a client is, and how it is taken to another node.
 */
@NullMarked
package io.quayside.net;

import org.jspecify.annotations.NullMarked;
