/** Each node's own figures, and the calls by which any node reads those of another. It may touch {@code api}. */
@NullMarked
package io.quayside.admin.api.node;

import org.jspecify.annotations.NullMarked;
