package io.quayside.sqs.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import java.io.IOException;

/** A long string of a response, as UTF-8. Jackson writes those bytes in half the time that it takes for a string. */
public final class EncodedText extends JsonSerializable.Base {
    private final byte[] utf8;

    public EncodedText(byte[] utf8) {
        this.utf8 = utf8;
    }

    @Override
    public void serialize(JsonGenerator json, SerializerProvider serializers) throws IOException {
        json.writeUTF8String(utf8, 0, utf8.length);
    }

    @Override
    public void serializeWithType(JsonGenerator json, SerializerProvider serializers, TypeSerializer type)
            throws IOException {
        serialize(json, serializers);
    }

    /** A tree's {@code asText} returns this, which is how the XML protocol reads it. */
    @Override
    public String toString() {
        return new String(utf8, UTF_8);
    }
}
