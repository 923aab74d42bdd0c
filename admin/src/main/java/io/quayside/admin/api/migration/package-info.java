/**
 * Runs the steps of {@code quayside migrate} inside the server. The steps' logic is in the bridge module, and reaches this
 * server only through its routes.
 */
@NullMarked
package io.quayside.admin.api.migration;

import org.jspecify.annotations.NullMarked;
