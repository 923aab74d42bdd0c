/**
 * Reads the JSON that operators write, and names the place of each mistake.
 */
@NullMarked
package io.quayside.mapping.json;

import org.jspecify.annotations.NullMarked;
