package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.util.Log;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Removes the files that Lakeward's own dead writes left in a table's location. Only a purge touches any other file. */
final class Orphans {
    private static final Pattern MANIFEST = Pattern.compile("(snap-.*|.*-m\\d+)\\.avro");

    /** The status of a manifest's entry for a new file. */
    private static final int ADDED = 1;

    private Orphans() {}

    /** A write may have died after its commit, so a file of it goes only if no snapshot has it. */
    static void remove(Table table, List<String> deadWrites) {
        remove(
                table,
                TableProperties.WRITE_DATA_LOCATION,
                file -> deadWrites.stream().anyMatch(nameOf(file.location())::contains));
    }

    /** Removes all data files of Lakeward's ended writes, and all manifests from before this time, that no snapshot has. */
    static void removeAll(Table table, Position position, Instant before) {
        remove(
                table,
                TableProperties.WRITE_DATA_LOCATION,
                file -> WorkFolder.isOfEndedWrite(nameOf(file.location()), position));
        String metadata = nameOf(
                StringUtils.substringBeforeLast(((BaseTable) table).operations().metadataFileLocation("any"), "/"));
        remove(
                table,
                TableProperties.WRITE_METADATA_LOCATION,
                file -> MANIFEST.matcher(nameOf(file.location())).matches()
                        && file.location().endsWith(metadata + "/" + nameOf(file.location()))
                        && (file.createdAtMillis() < before.toEpochMilli()
                                || (file.createdAtMillis()
                                                <= table.currentSnapshot().timestampMillis()
                                        && hasEarlierFiles(table, file))));
    }

    /**
     * A later manifest may be of another engine's commit that is still under way. That commit has lost its race, and its next attempt
     * keeps only the manifests that just add files.
     */
    private static boolean hasEarlierFiles(Table table, FileInfo manifest) {
        try (InputStream bytes = table.io().newInputFile(manifest.location()).newStream();
                DataFileStream<GenericRecord> entries = new DataFileStream<>(bytes, new GenericDatumReader<>())) {
            return IterableUtils.matchesAny(
                    entries,
                    entry -> entry.hasField("status") && !entry.get("status").equals(ADDED));
        } catch (IOException | AvroRuntimeException e) {
            Log.trace(manifest.location(), e);
            return false;
        }
    }

    /** @param folderProperty may name another folder for such files than the table's own */
    private static void remove(Table table, String folderProperty, Predicate<FileInfo> isSuspect) {
        if (!(table.io() instanceof SupportsPrefixOperations io)) {
            return;
        }
        Map<String, String> byName = new HashMap<>();
        for (FileInfo file : io.listPrefix(table.properties().getOrDefault(folderProperty, table.location()) + "/")) {
            if (isSuspect.test(file)) {
                byName.put(nameOf(file.location()), file.location());
            }
        }
        if (byName.isEmpty()) {
            return;
        }
        for (Snapshot snapshot : table.snapshots()) {
            byName.remove(nameOf(String.valueOf(snapshot.manifestListLocation())));
        }
        for (ManifestFile manifest : manifests(table, IterableUtils.toList(table.snapshots()))) {
            byName.remove(nameOf(manifest.path()));
            forEachFile(table, manifest, file -> byName.remove(nameOf(file.location())));
        }
        byName.values().forEach(io::deleteFile);
    }

    static Set<ManifestFile> manifests(Table table, Collection<Snapshot> snapshots) {
        return snapshots.stream()
                .flatMap(snapshot -> snapshot.allManifests(table.io()).stream())
                .collect(toSet());
    }

    /** Each file is valid until the next is given. */
    static void forEachFile(Table table, ManifestFile manifest, Consumer<ContentFile<?>> action) {
        try (ManifestReader<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, table.io(), table.specs())
                : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
            files.forEach(action);
        } catch (IOException e) {
            throw Failure.outage("cannot read " + manifest.path(), e);
        }
    }

    /** A listing and a manifest may spell one location in two ways, such as s3: and s3a:, but the name is unique. */
    private static String nameOf(String location) {
        return StringUtils.substringAfterLast(location, "/");
    }
}
