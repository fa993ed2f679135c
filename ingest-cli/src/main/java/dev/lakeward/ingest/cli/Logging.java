package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.appender.ConsoleAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilder;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.core.config.builder.impl.BuiltConfiguration;

/** Sends the job's own log to stderr, and turns the libraries' off. */
final class Logging {
    private static final String JSON_LINE = "{\"time\":\"%d{yyyy-MM-dd'T'HH:mm:ss.SSS'Z'}{UTC}\",\"level\":\"%p\","
            + "\"subject\":\"%enc{%X{subject}}{JSON}\",\"message\":\"%enc{%m%ex}{JSON}\"}%n";

    private Logging() {}

    /** A user who names a log4j configuration keeps it. */
    static void configure(boolean verbose, boolean terminal, boolean asJson) {
        if (System.getProperty("log4j2.configurationFile", System.getProperty("log4j.configurationFile")) != null) {
            return;
        }
        ConfigurationBuilder<BuiltConfiguration> log = ConfigurationBuilderFactory.newConfigurationBuilder()
                .setStatusLevel(Level.OFF)
                .setShutdownHook("disable");
        String pattern = (terminal ? ProgressLine.ERASE : "") + "%d{yyyy-MM-dd'T'HH:mm:ss.SSS'Z'}{UTC} %-5p %m%n";
        log.add(log.newAppender("stderr", "Console")
                .addAttribute("target", ConsoleAppender.Target.SYSTEM_ERR)
                .add(log.newLayout("PatternLayout")
                        .addAttribute("pattern", asJson ? JSON_LINE : pattern)
                        .addAttribute("alwaysWriteExceptions", !asJson)
                        .addAttribute("charset", "UTF-8")));
        log.add(log.newLogger("dev.lakeward", verbose ? Level.DEBUG : Level.INFO));
        log.add(log.newRootLogger(verbose ? Level.WARN : Level.OFF).add(log.newAppenderRef("stderr")));
        Configurator.reconfigure(log.build());
        if (!verbose) {
            // The appender keeps the real stream. Scala prints to it what goes astray while Spark stops.
            PrintStream real = System.err;
            Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> thrown.printStackTrace(real));
            System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        }
    }
}
