/**
 * The compact encoding that everything stored is written in. Touches nothing else.
 */
@NullMarked
package io.quayside.core.binary;

import org.jspecify.annotations.NullMarked;
