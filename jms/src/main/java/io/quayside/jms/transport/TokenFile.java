package io.quayside.jms.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.concurrent.locks.Condition;
import java.util.logging.Level;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.message.Message;

/** A file in which another program keeps an OAuth 2 token current. The connection sends each new token to the server. */
final class TokenFile {
    private static final String ADDRESS = "/quayside/token";
    private static final long CHECK_INTERVAL_MILLIS = 1000;

    /** More than the encoding of a message adds to its string body. */
    private static final int ENCODING_BYTES = 16;

    private final Path path;

    TokenFile(String path) {
        this.path = Paths.get(path);
    }

    String read() throws JMSException {
        try {
            // Windows editors start a file with a byte order mark.
            return new String(Files.readAllBytes(path), UTF_8)
                    .replace("\uFEFF", "")
                    .trim();
        } catch (IOException e) {
            throw JmsExceptions.withCause(new JMSException("cannot read the tokenFile " + path + ": " + e), e);
        }
    }

    /** Starts a thread that ends with the transport. */
    void watch(ReconnectingTransport transport) {
        Thread watcher = new Thread(() -> sendChanges(transport), "quayside-jms-token");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** The first token is sent too, because the file may have changed since the login read it. */
    private void sendChanges(ReconnectingTransport transport) {
        Condition signal = transport.newSignal();
        try {
            SenderLink link;
            try (ReconnectingTransport.LockGuard ignored = transport.lock()) {
                link = SenderLink.to(ADDRESS, transport, signal);
            }
            for (String sent = ""; ; ) {
                String token = readOr(sent);
                try (ReconnectingTransport.LockGuard ignored = transport.lock()) {
                    if (!token.equals(sent)) {
                        link.send(new OutgoingTransfer(encode(token), null, false, done -> {}));
                        sent = token;
                    }
                    if (transport.await(signal, link::hasEnded, CHECK_INTERVAL_MILLIS)) {
                        return;
                    }
                }
            }
        } catch (JMSException ended) {
            ReconnectingTransport.LOG.log(Level.FINE, "No longer watching the token file", ended);
        }
    }

    /** The file may be missing or empty for a moment while it is replaced. */
    private String readOr(String earlier) {
        try {
            String token = read();
            return token.isEmpty() ? earlier : token;
        } catch (JMSException unreadable) {
            return earlier;
        }
    }

    private static byte[] encode(String token) {
        Message message = Message.Factory.create();
        message.setBody(new AmqpValue(token));
        byte[] buffer = new byte[token.getBytes(UTF_8).length + ENCODING_BYTES];
        return Arrays.copyOf(buffer, message.encode(buffer, 0, buffer.length));
    }
}
