/**
 * The benchmarks, a class for each part of the report. They run from the root of the checkout.
 */
@NullMarked
package io.quayside.bench;

import org.jspecify.annotations.NullMarked;
