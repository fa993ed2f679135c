package dev.lakeward.ingest.util;

import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The job's own log: one line an event, with secrets hidden. */
public final class Log {
    private static final Logger LOGGER = LoggerFactory.getLogger("dev.lakeward");

    private Log() {}

    public static void info(Object subject, String message) {
        log(subject, message, LOGGER::info);
    }

    public static void warn(Object subject, String message) {
        log(subject, message, LOGGER::warn);
    }

    public static void error(Object subject, String message) {
        log(subject, message, LOGGER::error);
    }

    /** Logs the stack trace, which is shown only with {@code --verbose}. */
    public static void trace(Object subject, Throwable thrown) {
        if (LOGGER.isDebugEnabled()) {
            log(subject, ExceptionUtils.getStackTrace(thrown), LOGGER::debug);
        }
    }

    /** A layout can show the subject, which is mostly a table, apart from the line. */
    private static void log(Object subject, String message, Consumer<String> level) {
        MDC.put("subject", Secrets.hide(String.valueOf(subject)));
        level.accept(Secrets.hide(subject + ": " + message));
        MDC.remove("subject");
    }
}
