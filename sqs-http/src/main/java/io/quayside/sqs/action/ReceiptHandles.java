package io.quayside.sqs.action;

import io.quayside.core.request.Receipt;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.regex.Pattern;

/** A receipt as text. It holds its lease's random token, so it cannot be made up from what else is known. */
final class ReceiptHandles {
    private static final int BYTES = 3 * Long.BYTES;
    private static final Pattern FORM = Pattern.compile("[\\w-]{" + BYTES * 4 / 3 + "}");

    private ReceiptHandles() {}

    static String encode(Receipt receipt) {
        return Base64.getUrlEncoder()
                .encodeToString(ByteBuffer.allocate(BYTES)
                        .putLong(receipt.queueId())
                        .putLong(receipt.messageId())
                        .putLong(receipt.token())
                        .array());
    }

    static Receipt decode(String handle) {
        if (!FORM.matcher(handle).matches()) {
            throw new SqsFault(SqsError.INVALID_RECEIPT, "The input receipt handle is not a valid receipt handle.");
        }
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(handle));
        return new Receipt(bytes.getLong(), bytes.getLong(), bytes.getLong());
    }
}
