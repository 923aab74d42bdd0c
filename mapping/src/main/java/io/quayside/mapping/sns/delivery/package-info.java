/**
 * SNS's delivery policies for http and https subscriptions: their JSON, their place in a topic's metadata, and their
 * retry delays. Uses the content and json packages.
 */
@NullMarked
package io.quayside.mapping.sns.delivery;

import org.jspecify.annotations.NullMarked;
