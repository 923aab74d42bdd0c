/**
 * A message in no protocol's terms. Each protocol is read into this form and written from it,
 * so three protocols need six conversions, and none knows another.
 */
@NullMarked
package io.quayside.mapping.content;

import org.jspecify.annotations.NullMarked;
