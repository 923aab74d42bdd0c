/**
 * The compact encoding that everything stored is written in, and the digests and escapes that all modules use. Touches nothing else.
 */
@NullMarked
package io.quayside.core.binary;

import org.jspecify.annotations.NullMarked;
