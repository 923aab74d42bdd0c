package io.quayside.sqs.signature;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.quayside.sqs.api.AwsHeaders;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;

/** The list of headers that a signature covers. */
final class SignedHeaders {
    private static final Pattern SPACES = Pattern.compile(" {2,}");

    private final String text;
    private final List<AsciiString> distinct;
    private final boolean hasHost;
    private final boolean hasTarget;

    /** @param text the names, with semicolons between them */
    SignedHeaders(String text) {
        List<String> names = List.of(text.split(";", -1));
        this.text = text;
        this.distinct = names.stream().distinct().map(AsciiString::new).toList();
        this.hasHost = names.contains("host");
        this.hasTarget = names.contains("x-amz-target");
    }

    /** Appends the two parts of a canonical request that concern headers: their values, and their names. */
    void appendTo(StringBuilder canonical, HttpHeaders headers) {
        if (!hasHost || (!hasTarget && headers.contains(AwsHeaders.TARGET))) {
            throw RequestSignature.incomplete("The headers Host and X-Amz-Target must be among the SignedHeaders.");
        }
        for (AsciiString name : distinct) {
            canonical.append(name.toString()).append(':');
            String value = valueOf(name, headers);
            canonical
                    .append(value.contains("  ") ? SPACES.matcher(value).replaceAll(" ") : value)
                    .append('\n');
        }
        canonical.append('\n').append(text).append('\n');
    }

    private static String valueOf(AsciiString name, HttpHeaders headers) {
        Iterator<? extends CharSequence> values = headers.valueCharSequenceIterator(name);
        String first = values.hasNext() ? values.next().toString() : "";
        // The iterator's order is not that of the request.
        return values.hasNext() ? String.join(",", headers.getAll(name)) : first;
    }
}
