package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quayside.core.message.Message;
import io.quayside.mapping.content.MessageContent;

/** Answers the questions that nearly every delivery asks of a stored message, without decoding it. In doubt, the answer is yes. */
public final class SectionScan {
    static final int PROPERTIES_DESCRIPTOR = 0x73;
    static final int ABSOLUTE_EXPIRY_FIELD = 8;

    private static final int GROUP_ID_FIELD = 10;
    private static final int FIRST_BODY_DESCRIPTOR = 0x75;
    private static final int LAST_BODY_DESCRIPTOR = 0x77;
    private static final int DESCRIPTOR_BYTES = 3;

    private SectionScan() {}

    /** The properties section comes first, if there is one. */
    static boolean mayExpire(byte[] bareMessage) {
        return mayHaveProperty(bareMessage, ABSOLUTE_EXPIRY_FIELD);
    }

    /** A group is stated by the property group-id, or by an entry named like the header in any map outside the body. */
    public static boolean mayHaveGroup(Message message) {
        byte[] bare = message.body();
        if (mayHaveProperty(bare, GROUP_ID_FIELD) || namesGroup(message.head(), 0, message.head().length)) {
            return true;
        }
        for (int start = 0, end; start < bare.length; start = end) {
            end = EncodedValue.at(bare, start).end();
            int descriptor = bare[start + 1] == EncodedValue.SMALL_ULONG ? bare[start + 2] : 0;
            boolean holdsNoNames = descriptor == PROPERTIES_DESCRIPTOR
                    || (descriptor >= FIRST_BODY_DESCRIPTOR && descriptor <= LAST_BODY_DESCRIPTOR);
            if (!holdsNoNames && namesGroup(bare, start, end)) {
                return true;
            }
        }
        return false;
    }

    private static boolean namesGroup(byte[] bytes, int start, int end) {
        return new String(bytes, start, end - start, ISO_8859_1).contains(MessageContent.GROUP_ID);
    }

    private static boolean mayHaveProperty(byte[] bareMessage, int field) {
        if (bareMessage.length == 0 || bareMessage[1] != EncodedValue.SMALL_ULONG) {
            return bareMessage.length > 0;
        }
        return bareMessage[2] == PROPERTIES_DESCRIPTOR
                && EncodedValue.at(bareMessage, DESCRIPTOR_BYTES).item(field).kind() != EncodedValue.Kind.NULL;
    }
}
