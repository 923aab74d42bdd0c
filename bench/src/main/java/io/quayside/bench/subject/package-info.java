/**
 * The brokers that are measured, each as a process of its own on loopback.
 */
@NullMarked
package io.quayside.bench.subject;

import org.jspecify.annotations.NullMarked;
