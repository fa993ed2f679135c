package dev.lakeward.examples;

import dev.lakeward.testkit.Broker;
import dev.lakeward.testkit.SchemaRegistry;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;

/** A broker and a registry on loopback, and a folder that is removed with them. */
public record Stage(Path folder, Broker broker, SchemaRegistry registry) implements AutoCloseable {
    public static Stage start() {
        Path folder = Unchecked.get(() -> Files.createTempDirectory("lakeward"));
        return new Stage(folder, new Broker(folder.resolve("broker")), new SchemaRegistry());
    }

    /** Runs a program on a stage. Its servers leave threads behind, so the process is then ended. */
    @SuppressWarnings("CatchAndPrintStackTrace")
    public static void exitAfter(Consumer<Stage> program) {
        int code = 0;
        try (Stage stage = start()) {
            program.accept(stage);
        } catch (Exception e) {
            e.printStackTrace();
            code = 1;
        }
        System.exit(code);
    }

    @Override
    public void close() {
        registry.close();
        broker.close();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
