package io.quayside.gateway.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.ClassicConstants;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import org.slf4j.LoggerFactory;

/**
 * How the jar logs. These settings are code, because a logback.xml at the class path's root would take over the logs of a program that
 * embeds the server, and because reading XML would slow each start.
 *
 * @param audits false for the commands that start a broker only to try something out
 */
record LogSettings(Level level, boolean isJson, boolean audits) {
    /** Messages quote clients' text, which must not forge a line or drive the terminal. */
    private static final String PATTERN =
            "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace(%msg){'[\\p{Cc}\\p{Zl}\\p{Zp}]', '?'}%n";

    /** Does nothing if the user has given Logback a file of their own. */
    void apply() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        if (System.getProperty(ClassicConstants.CONFIG_FILE_PROPERTY) != null) {
            return;
        }
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(appender(context));
        root.setLevel(level);
        context.getLogger("quayside.audit").setLevel(audits ? Level.INFO : Level.OFF);
        // Bridges report what their clients run into. At debug, these would also log keys and bodies.
        context.getLogger("software.amazon.awssdk").setLevel(Level.OFF);
        context.getLogger("com.rabbitmq").setLevel(Level.OFF);
        // The cluster reports its own elections and changes. Ratis would add a stack trace for each retry.
        context.getLogger("org.apache.ratis")
                .setLevel(Level.toLevel(System.getProperty("quayside.ratis.level"), Level.ERROR));
    }

    /** Standard output is kept for the line that says the server is ready. */
    private Appender<ILoggingEvent> appender(LoggerContext context) {
        Encoder<ILoggingEvent> encoder = isJson ? jsonEncoder() : textEncoder();
        encoder.setContext(context);
        encoder.start();
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(context);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        return appender;
    }

    private static Encoder<ILoggingEvent> textEncoder() {
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setCharset(UTF_8);
        encoder.setPattern(PATTERN);
        return encoder;
    }

    private static Encoder<ILoggingEvent> jsonEncoder() {
        JsonEncoder encoder = new JsonEncoder();
        encoder.setWithFormattedMessage(true);
        encoder.setWithMessage(false);
        encoder.setWithArguments(false);
        encoder.setWithContext(false);
        encoder.setWithNanoseconds(false);
        encoder.setWithSequenceNumber(false);
        return encoder;
    }
}
