package io.quayside.amqp.v10;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.testsupport.RawAmqp;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.security.SaslCode;
import org.apache.qpid.proton.amqp.security.SaslInit;
import org.apache.qpid.proton.amqp.security.SaslOutcome;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Begin;
import org.apache.qpid.proton.amqp.transport.Close;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.Disposition;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.Open;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.apache.qpid.proton.message.Message;

/** An AMQP 1.0 client that writes its own frames, on channel 0. It uses Proton-J's codec, but not its engine. */
final class RawAmqp10 implements AutoCloseable {
    private static final int AMQP_FRAME = 0;
    private static final int SASL_FRAME = 1;
    private static final int HEADER_BYTES = 8;
    private static final UnsignedInteger WINDOW = UnsignedInteger.valueOf(1000);

    private final DecoderImpl decoder = new DecoderImpl();
    private final EncoderImpl encoder = new EncoderImpl(decoder);
    private final Socket socket;
    private final DataInputStream in;
    private ByteBuffer payload;
    private int transfers;

    RawAmqp10(int port) throws IOException {
        AMQPDefinedTypes.registerAllTypes(decoder, encoder);
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(socket.getInputStream());
    }

    SaslCode logIn(String password) throws IOException {
        exchangeHeaders("AMQP\3\1\0\0");
        SaslInit init = new SaslInit();
        init.setMechanism(Symbol.valueOf("PLAIN"));
        init.setInitialResponse(new Binary(("\0guest\0" + password).getBytes(UTF_8)));
        write(SASL_FRAME, init, new byte[0]);
        return next(SaslOutcome.class).getCode();
    }

    /** Logs in, and sends an open frame. */
    RawAmqp10 open(String hostname) throws IOException {
        return open(open -> open.setHostname(hostname));
    }

    RawAmqp10 open(Consumer<Open> configure) throws IOException {
        assertThat(logIn("guest")).isEqualTo(SaslCode.OK);
        exchangeHeaders("AMQP\0\1\0\0");
        Open open = new Open();
        open.setContainerId(UUID.randomUUID().toString());
        configure.accept(open);
        send(open);
        return this;
    }

    RawAmqp10 begin() throws IOException {
        Begin begin = new Begin();
        begin.setNextOutgoingId(UnsignedInteger.ZERO);
        begin.setIncomingWindow(WINDOW);
        begin.setOutgoingWindow(WINDOW);
        send(begin);
        next(Begin.class);
        return this;
    }

    void attach(int handle, Role role, String address, Map<Symbol, Object> properties) throws IOException {
        attach(handle, role, address, attach -> attach.setProperties(properties));
    }

    void attach(int handle, Role role, String address, Consumer<Attach> configure) throws IOException {
        Source source = new Source();
        Target target = new Target();
        source.setAddress(role == Role.RECEIVER ? address : null);
        target.setAddress(role == Role.SENDER ? address : null);
        Attach attach = new Attach();
        attach.setName("link-" + handle);
        attach.setHandle(UnsignedInteger.valueOf(handle));
        attach.setRole(role);
        attach.setSource(source);
        attach.setTarget(target);
        attach.setInitialDeliveryCount(UnsignedInteger.ZERO);
        configure.accept(attach);
        send(attach);
    }

    /** Allows the link this many deliveries in all, counted from its attach. */
    void grantCredit(int handle, int total) throws IOException {
        send(flow(handle, total));
    }

    Flow flow(int handle, int total) {
        Flow flow = new Flow();
        flow.setNextIncomingId(UnsignedInteger.ZERO);
        flow.setIncomingWindow(WINDOW);
        flow.setNextOutgoingId(UnsignedInteger.valueOf(transfers));
        flow.setOutgoingWindow(WINDOW);
        flow.setHandle(UnsignedInteger.valueOf(handle));
        flow.setDeliveryCount(UnsignedInteger.ZERO);
        flow.setLinkCredit(UnsignedInteger.valueOf(total));
        return flow;
    }

    /** Sends a message, and returns its outcome. */
    DeliveryState transfer(int handle, byte[] tag, byte[] message) throws IOException {
        send(firstFrame(handle, tag), message);
        return next(Disposition.class).getState();
    }

    Transfer firstFrame(int handle, byte[] tag) {
        Transfer transfer = new Transfer();
        transfer.setHandle(UnsignedInteger.valueOf(handle));
        transfer.setDeliveryId(UnsignedInteger.valueOf(transfers++));
        transfer.setDeliveryTag(new Binary(tag));
        transfer.setMessageFormat(UnsignedInteger.ZERO);
        return transfer;
    }

    /** Receives the next message, and settles it with this outcome. */
    Message receive(DeliveryState outcome) throws IOException {
        Disposition disposition = new Disposition();
        disposition.setFirst(next(Transfer.class).getDeliveryId());
        disposition.setRole(Role.RECEIVER);
        disposition.setSettled(true);
        disposition.setState(outcome);
        Message message = Message.Factory.create();
        message.decode(payload.array(), payload.position(), payload.remaining());
        send(disposition);
        return message;
    }

    /** The bytes of the next message, which may span several frames. */
    byte[] nextMessage() throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        for (boolean more = true; more; ) {
            more = next(Transfer.class).getMore();
            message.write(payload.array(), payload.position(), payload.remaining());
        }
        return message.toByteArray();
    }

    byte[] text(String body) {
        return encode(new AmqpValue(body));
    }

    void send(Object performative) throws IOException {
        write(AMQP_FRAME, performative, new byte[0]);
    }

    void send(Transfer transfer, byte[] payload) throws IOException {
        write(AMQP_FRAME, transfer, payload);
    }

    void sendBytes(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Skips frames up to the next of this type. A close that was not asked for fails the test. */
    <T> T next(Class<T> type) throws IOException {
        while (true) {
            int size = in.readInt();
            payload = ByteBuffer.wrap(in.readNBytes(size - Integer.BYTES)).position(HEADER_BYTES - Integer.BYTES);
            decoder.setByteBuffer(payload);
            Object performative = payload.hasRemaining() ? decoder.readObject() : "a heartbeat";
            if (type.isInstance(performative)) {
                return type.cast(performative);
            }
            assertThat(performative).isNotInstanceOf(Close.class);
        }
    }

    private void exchangeHeaders(String header) throws IOException {
        socket.getOutputStream().write(header.getBytes(ISO_8859_1));
        assertThat(in.readNBytes(HEADER_BYTES)).isEqualTo(header.getBytes(ISO_8859_1));
    }

    private void write(int type, Object performative, byte[] more) throws IOException {
        byte[] body = encode(performative);
        int size = HEADER_BYTES + body.length + more.length;
        socket.getOutputStream().write(RawAmqp.encode(size, (byte) 2, (byte) type, (short) 0, body, more));
    }

    byte[] encode(Object value) {
        ByteBuffer out = ByteBuffer.allocate(16 * 1024);
        encoder.setByteBuffer(out);
        encoder.writeObject(value);
        return Arrays.copyOf(out.array(), out.position());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
