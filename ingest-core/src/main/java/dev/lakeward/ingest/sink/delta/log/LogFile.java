package dev.lakeward.ingest.sink.delta.log;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.util.Json;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.internal.actions.SingleAction;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringWriter;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A data file as the log tells of it. The names are those of Delta's protocol.
 *
 * @param path a URI, which is usually relative to the table
 * @param partitionValues by the columns' physical names; a NULL has the value null
 * @param stats JSON
 */
public record LogFile(
        String path,
        Map<String, @Nullable String> partitionValues,
        long size,
        long modificationTime,
        @Nullable String stats,
        @Nullable Map<String, String> tags,
        @Nullable DeletionVector deletionVector,
        @Nullable Long baseRowId,
        @Nullable Long defaultRowCommitVersion)
        implements Serializable {
    private static final String TIGHT = "tightBounds";

    private record Count(@Nullable Long numRecords) {}

    /** A new file, whose name is relative to the table. */
    public static LogFile of(String name, Map<String, @Nullable String> partition, long bytes, String stats) {
        try {
            String path = new URI(null, null, name, null).toASCIIString();
            return new LogFile(path, partition, bytes, System.currentTimeMillis(), stats, null, null, null, null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }

    static LogFile of(Row add) {
        return Json.read(JsonUtils.rowToJson(add), LogFile.class);
    }

    public Path in(Path table) {
        return new Path(table, new Path(URI.create(path)));
    }

    /** With the deleted ones; empty if its writer did not count them. */
    public Optional<Long> rows() {
        return Optional.ofNullable(stats)
                .map(json -> Json.read(json, Count.class).numRecords());
    }

    /** The files of this one that Lakeward wrote in the table: itself, and its deletion vector. A clone names another table's by their full paths. */
    public Stream<Path> ownFiles(Path table) {
        Path file = new Path(URI.create(path));
        boolean isOwn = !file.isAbsolute() && !path.contains("../") && WorkFolder.isOfWrite(file.getName());
        return Stream.concat(
                isOwn ? Stream.of(in(table)) : Stream.empty(),
                Optional.ofNullable(deletionVector).flatMap(vector -> vector.ownFile(table)).stream());
    }

    /** Its bounds may be those of deleted rows from now on, which readers must be told. */
    public LogFile withDeleted(DeletionVector vector) {
        StringWriter loose = new StringWriter();
        try (JsonParser in = Json.MAPPER.createParser(requireNonNull(stats));
                JsonGenerator out = Json.MAPPER.createGenerator(loose)) {
            // A tree would round a decimal to a double, so numbers are copied as text.
            for (JsonToken token = in.nextToken(); !in.getParsingContext().inRoot(); token = in.nextToken()) {
                if (token == JsonToken.FIELD_NAME
                        && in.getParsingContext().getParent().inRoot()
                        && in.currentName().equals(TIGHT)) {
                    in.nextToken();
                } else if (token.isNumeric()) {
                    out.writeNumber(in.getText());
                } else {
                    out.copyCurrentEvent(in);
                }
            }
            out.writeBooleanField(TIGHT, false);
            out.writeEndObject();
        } catch (IOException e) {
            throw Failure.fault("the statistics of " + path + " are damaged; OPTIMIZE the table in another engine", e);
        }
        return with(loose.toString(), vector);
    }

    /** A removed file, as one whose rows can be read. Its removal does not tell their number, and its vector may be gone. */
    public LogFile asPast() {
        return with(Json.write(new Count(0L)), null);
    }

    LogFile withRows(long rows) {
        return with(Json.write(new Count(rows)), deletionVector);
    }

    Row asAdded(boolean changesRows) {
        return action("add", Json.MAPPER.<ObjectNode>valueToTree(this).put("dataChange", changesRows));
    }

    Row asRemoved(boolean changesRows) {
        return action(
                "remove",
                Json.MAPPER
                        .<ObjectNode>valueToTree(this)
                        .putNull("stats")
                        .put("dataChange", changesRows)
                        .put("deletionTimestamp", System.currentTimeMillis())
                        .put("extendedFileMetadata", true));
    }

    private LogFile with(String otherStats, @Nullable DeletionVector vector) {
        return new LogFile(
                path,
                partitionValues,
                size,
                modificationTime,
                otherStats,
                tags,
                vector,
                baseRowId,
                defaultRowCommitVersion);
    }

    private static Row action(String kind, ObjectNode file) {
        return JsonUtils.rowFromJson(Json.write(Map.of(kind, file)), SingleAction.FULL_SCHEMA);
    }
}
