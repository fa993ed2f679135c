package dev.lakeward.ingest.web;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.util.Secrets;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Makes a message fit for a page that has no login: it loses its secrets, and whatever may be a record's value. */
final class Shown {
    private static final int LONGEST = 1500;

    /** What follows is the message of a user's SQL or class, which may have a value anywhere. */
    private static final Pattern OF_USERS_CODE = Pattern.compile("(?s)( failed|cannot compute [^:]*): .*");

    private Shown() {}

    static String of(String message) {
        String own = OF_USERS_CODE.matcher(message).replaceFirst("$1; the commands status and letters show why");
        // A library may have cut its message short inside a quotation.
        String plain = BadValue.withoutQuoted(Secrets.hide(own)).replaceAll("(?s)(?<![\\p{L}])['\"].*", "(a value)");
        return StringUtils.abbreviate(plain, LONGEST);
    }
}
