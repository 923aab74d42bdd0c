package io.quayside.sqs.api;

import io.netty.util.AsciiString;

/** The names of AWS's HTTP headers. An {@link AsciiString} keeps its hash, which each look-up would otherwise compute. */
public final class AwsHeaders {
    public static final AsciiString TARGET = AsciiString.cached("X-Amz-Target");
    public static final AsciiString DATE = AsciiString.cached("X-Amz-Date");
    public static final AsciiString SESSION_TOKEN = AsciiString.cached("X-Amz-Security-Token");
    public static final AsciiString TRACE_ID = AsciiString.cached("X-Amzn-Trace-Id");
    public static final AsciiString REQUEST_ID = AsciiString.cached("x-amzn-RequestId");

    private AwsHeaders() {}
}
