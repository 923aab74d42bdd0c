package io.quayside.sqs.wire;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.FullHttpResponse;
import io.quayside.sqs.api.AwsFault;

/** How one request is to be answered. */
public sealed interface Protocol permits JsonProtocol, QueryProtocol {
    FullHttpResponse success(ObjectNode answer);

    FullHttpResponse failure(AwsFault fault);
}
