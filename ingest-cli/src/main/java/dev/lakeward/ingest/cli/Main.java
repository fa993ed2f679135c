package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.util.Threads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.apache.hadoop.service.launcher.IrqHandler;
import org.apache.spark.SparkUserAppException;

/** The entry point of {@code bin/ingest} and {@code spark-submit}. */
public final class Main {
    private Main() {}

    @SuppressWarnings("SystemConsoleNull") // Spark 3.5 and 4.0 run on Java 21 at most.
    public static void main(String[] args) throws SparkUserAppException {
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
        boolean verbose = List.of(args).contains("--verbose");
        boolean terminal = System.console() != null || Boolean.getBoolean("lakeward.terminal");
        // Libraries print to stdout too, which is for results alone.
        System.setOut(verbose ? err : new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        boolean logsJson = List.of(args).contains("--json-log");
        Logging.configure(verbose, terminal, logsJson);
        Threads.background("hints").execute(CompilerHints::give);
        int code = new Cli(out, err, System.getenv(), null, Main::stopOnSignal, terminal && !logsJson).execute(args);
        // YARN takes any exit of a driver in its cluster for a crash.
        if (!"cluster".equals(System.getProperty("spark.submit.deployMode"))
                || !"yarn".equals(System.getProperty("spark.master"))) {
            System.exit(code);
        }
        if (code != Cli.SUCCEEDED) {
            throw new SparkUserAppException(code);
        }
    }

    /** A shutdown hook would race those of Spark and Hadoop, and could not choose the exit code. */
    private static void stopOnSignal(Runnable stop) {
        for (String signal : List.of("TERM", "INT")) {
            new IrqHandler(signal, received -> {
                        Log.info("job", "stops on SIG" + signal);
                        stop.run();
                    })
                    .bind();
        }
    }
}
