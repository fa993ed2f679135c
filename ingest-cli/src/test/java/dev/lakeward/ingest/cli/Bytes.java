package dev.lakeward.ingest.cli;

import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.Unchecked;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;

/** Looks for a text in every file of a lake, also where a codec hides it. */
final class Bytes {
    private Bytes() {}

    /** The files under the lake's base path whose name, bytes, rows or manifest entries hold the text. */
    static List<String> holders(Lake lake, String text) {
        Path base = lake.folder.resolve("lake");
        try (Stream<Path> all = Unchecked.get(() -> Files.walk(base))) {
            return all.filter(file -> file.toString().contains(text)
                            || (Files.isRegularFile(file)
                                    && Unchecked.get(() -> contentOf(file)).contains(text)))
                    .map(file -> base.relativize(file).toString())
                    .toList();
        }
    }

    private static String contentOf(Path file) throws IOException {
        String bytes = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
        if (bytes.startsWith("PAR1") && bytes.endsWith("PAR1")) {
            return bytes + DuckDb.rowsOf(file);
        }
        if (bytes.startsWith("ORC")) {
            return bytes + Stack.SPARK.read().orc(file.toString()).collectAsList();
        }
        StringBuilder text = new StringBuilder(bytes);
        if (bytes.startsWith("Obj")) {
            try (DataFileReader<Object> entries = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
                entries.forEach(text::append);
            }
        }
        return text.toString();
    }
}
