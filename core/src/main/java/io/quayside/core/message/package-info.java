/**
 * A message as the core sees it: an envelope around bytes that only the mapping can read.
 */
@NullMarked
package io.quayside.core.message;

import org.jspecify.annotations.NullMarked;
