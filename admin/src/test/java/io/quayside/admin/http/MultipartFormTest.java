package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MultipartFormTest {
    private static final String TYPE = "multipart/form-data; boundary=edge";
    private static final String FILE = "form-data; name=\"file\"; filename=\"definitions.json\"";
    private static final String END = "--edge--\r\n";

    private static String part(String disposition, String content) {
        return "--edge\r\nContent-Disposition: " + disposition + "\r\n\r\n" + content + "\r\n";
    }

    private static String read(String contentType, String body) throws IOException {
        HttpRequest request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/");
        request.headers().set("Content-Type", contentType);
        return new String(MultipartForm.field(request, body.getBytes(UTF_8), "file"), UTF_8);
    }

    @Test
    void aFileOrTextFieldIsReadUnchangedAmongOtherFields() throws IOException {
        String content = "{\"name\": \"größe+%41\"}\r\n--other\n".repeat(10_000);
        String other = part("form-data; name=\"redirect\"", "/");
        for (String disposition : List.of(FILE, "form-data; name=\"file\"")) {
            assertThat(read(TYPE, other + part(disposition, content) + other + END))
                    .isEqualTo(content);
        }
    }

    @Test
    void aFormThatIsMalformedOrLacksTheFieldIsRefused() {
        for (String body : List.of(
                "",
                "{}",
                "x".repeat(100_000),
                part(FILE, "{}"),
                part("form-data; name=\"other\"", "{}") + END,
                part("form-data", "{}") + END,
                part("form-data; name", "{}") + END,
                part("", "{}") + END,
                part(FILE + "\r\nContent-Type: text/plain; charset=none", "{}") + END,
                part(FILE, "{}").repeat(100) + END)) {
            assertThatThrownBy(() -> read(TYPE, body), "%.200s", body).isInstanceOf(ApiException.class);
        }
    }

    @Test
    void aFormWithoutBoundaryIsRefused() {
        for (String type : List.of("multipart/form-data", "multipart/form-data; boundary=")) {
            assertThatThrownBy(() -> read(type, part(FILE, "{}") + END), type).isInstanceOf(ApiException.class);
        }
    }
}
