/**
 * HTTP endpoints as targets: functions that take Lambda's events, and the subscribers of SNS topics.
 */
@NullMarked
package io.quayside.bridge.http;

import org.jspecify.annotations.NullMarked;
