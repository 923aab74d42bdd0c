/** The calls for streams, archives and replays. */
@NullMarked
package io.quayside.admin.api.streams;

import org.jspecify.annotations.NullMarked;
