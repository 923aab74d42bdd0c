/**
 * What all identity providers share: their own bounded threads, and their health.
 */
@NullMarked
package io.quayside.identity.provider;

import org.jspecify.annotations.NullMarked;
