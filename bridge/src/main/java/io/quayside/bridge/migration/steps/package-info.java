/**
 * The steps of {@code quayside migrate}: plan, start, finish and abort. They run in the command's process or in the
 * server's, reach both brokers only through their management APIs, and return reports instead of printing.
 */
@NullMarked
package io.quayside.bridge.migration.steps;

import org.jspecify.annotations.NullMarked;
