package io.quayside.sqs.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Encoder;
import io.quayside.core.binary.Hmac;
import io.quayside.core.request.Receipt;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsFault;
import io.quayside.sqs.call.Account;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;

/** A receipt as text, signed by the server for one account. */
record ReceiptHandles(Hmac key, Account account) {
    private static final int RECEIPT_BYTES = 3 * Long.BYTES;
    private static final int BYTES = RECEIPT_BYTES + 18;
    private static final Pattern FORM = Pattern.compile("[\\w-]{" + BYTES * 4 / 3 + "}");

    String encode(Receipt receipt) {
        byte[] plain = ByteBuffer.allocate(RECEIPT_BYTES)
                .putLong(receipt.queueId())
                .putLong(receipt.messageId())
                .putLong(receipt.token())
                .array();
        byte[] signature = key.of(new Encoder().text(account.id()).bytes(plain).toArray());
        return Base64.getUrlEncoder()
                .encodeToString(ByteBuffer.allocate(BYTES)
                        .put(plain)
                        .put(signature, 0, BYTES - RECEIPT_BYTES)
                        .array());
    }

    Receipt decode(String handle) {
        if (FORM.matcher(handle).matches()) {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(handle));
            Receipt receipt = new Receipt(bytes.getLong(), bytes.getLong(), bytes.getLong());
            if (MessageDigest.isEqual(encode(receipt).getBytes(UTF_8), handle.getBytes(UTF_8))) {
                return receipt;
            }
        }
        throw new AwsFault(
                AwsError.INVALID_RECEIPT, "The input receipt handle \"" + handle + "\" is not a valid receipt handle.");
    }
}
