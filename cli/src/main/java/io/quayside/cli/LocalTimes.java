package io.quayside.cli;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;

/** Times as people type them. The server takes only a time with a zone, because its own zone may be another. */
public final class LocalTimes {
    public static final String HELP =
            "A time such as 2027-01-31T22:00, in this machine's zone unless it states one, or an age: 12h, 7D.";

    private LocalTimes() {}

    /** Any text that is not a local date or time stays as it is. */
    public static String withZone(String typed) {
        String text = typed.strip().replace(' ', 'T');
        try {
            LocalDateTime local = text.contains("T")
                    ? LocalDateTime.parse(text)
                    : LocalDate.parse(text).atStartOfDay();
            return local.atZone(ZoneId.systemDefault()).toInstant().toString();
        } catch (DateTimeParseException notLocal) {
            // A time that states its zone may also have a space before its hour.
            return typed.strip().replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T");
        }
    }
}
