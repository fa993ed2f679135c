package dev.lakeward.ingest.config;

import dev.lakeward.ingest.model.Secrets;
import java.util.Locale;

/** One {@code key=value}, and where it was written: a file and line, or a flag. */
record Entry(String key, String value, String origin) {
    String foldedKey() {
        return key.toLowerCase(Locale.ROOT);
    }

    String shownValue() {
        return Secrets.isSecretKey(key) ? Secrets.MASK : Secrets.hide(value);
    }

    String problem(String what) {
        return origin + ": " + key + "=" + shownValue() + ": " + what;
    }
}
