/**
 * Files that survive a crash: segmented logs of checksummed records, and small files replaced whole.
 * Knows bytes and ids, not what they mean.
 */
@NullMarked
package io.quayside.core.disk;

import org.jspecify.annotations.NullMarked;
