package io.quayside.admin.api.messages;

import io.quayside.admin.http.ApiException;
import io.quayside.core.api.MessageHandle;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The text of receipts, handles and bookmarks, which clients treat as opaque. */
final class DottedNumbers {
    private DottedNumbers() {}

    static String join(long... numbers) {
        return LongStream.of(numbers).mapToObj(Long::toString).collect(Collectors.joining("."));
    }

    /** @param what such as "a receipt", for the error */
    static long[] parse(String text, String what) {
        try {
            return Stream.of(text.split("\\.", -1)).mapToLong(Long::parseLong).toArray();
        } catch (NumberFormatException e) {
            throw malformed(text, what);
        }
    }

    static long[] parse(String text, int count, String what) {
        long[] numbers = parse(text, what);
        if (numbers.length != count) {
            throw malformed(text, what);
        }
        return numbers;
    }

    static String of(MessageHandle handle) {
        return join(handle.queueId(), handle.messageId(), handle.fingerprint(), handle.hiddenUntil());
    }

    static MessageHandle handle(String text) {
        long[] parts = parse(text, 4, "a message's handle");
        return new MessageHandle(parts[0], parts[1], (int) parts[2], parts[3]);
    }

    private static ApiException malformed(String text, String what) {
        return ApiException.badRequest("'" + text + "' is not " + what);
    }
}
