package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** Something beyond a JDK that a test needs. */
final class Prerequisite {
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

    private Prerequisite() {}

    /** Skips the calling test where it is absent, except in CI, where that is a failure. */
    static void require(boolean present, String whatIsMissing) {
        assertThat(present || System.getenv("CI") == null).as(whatIsMissing).isTrue();
        if (!present && REPORTED.add(whatIsMissing)) {
            System.err.println("SKIPPING some tests. " + whatIsMissing);
        }
        Assumptions.assumeTrue(present, whatIsMissing);
    }
}
