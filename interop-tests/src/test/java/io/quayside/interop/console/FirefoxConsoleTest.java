package io.quayside.interop.console;

class FirefoxConsoleTest extends ConsoleFrameTest {
    @Override
    Browser.Kind kind() {
        return Browser.Kind.FIREFOX;
    }
}
