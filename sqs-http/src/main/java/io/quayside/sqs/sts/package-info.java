/** The actions of STS that give temporary credentials. */
@NullMarked
package io.quayside.sqs.sts;

import org.jspecify.annotations.NullMarked;
