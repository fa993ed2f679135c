package dev.lakeward.ingest.sink.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.iceberg.files.IcebergFiles;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.SetUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.spark.sql.types.StructType;

/**
 * Erases rows from an Iceberg table, and from its snapshots.
 *
 * @param searched the version in which the rows are looked for
 */
record IcebergEraser(OpenedTable opened, TableDefinition definition, Table searched, Supplier<IcebergWrite> writes)
        implements Eraser {
    @Override
    public IcebergFiles files() {
        return definition.filesOf(searched);
    }

    @Override
    public Write begin(List<FoundRows> rows) {
        return rows.isEmpty() ? writes.get() : writes.get().erasing(rows, searched.currentSnapshot());
    }

    @Override
    public Past past(StructType columns) {
        if (!TableDefinition.mayDeleteFiles(searched)) {
            throw Failure.fault(
                    "the table has gc.enabled=false, so another table or a branch of its catalog may share its files. Nothing was changed; once none does, set iceberg.table.gc.enabled=true and run alter");
        }
        Snapshot current = searched.currentSnapshot();
        if (current == null) {
            return Past.NONE;
        }
        requireNoEqualityDeletes(current);
        List<Snapshot> all = IterableUtils.toList(searched.snapshots());
        List<String> names = definition.names().inTable(List.of(columns.fieldNames()));
        Map<String, DataFile> readable = dataFiles(
                all.stream().filter(snapshot -> hasSameColumns(snapshot, names)).toList());
        Set<String> unreadable = new HashSet<>(dataFiles(all.stream()
                        .filter(snapshot -> !hasSameColumns(snapshot, names))
                        .toList())
                .keySet());
        unreadable.removeAll(readable.keySet());
        Set<String> present = dataFiles(List.of(current)).keySet();
        unreadable.removeAll(present);
        readable.keySet().removeAll(present);
        // A purge that died may have deleted some.
        readable.keySet().removeIf(file -> !searched.io().newInputFile(file).exists());
        List<Snapshot> expiring = ListUtils.removeAll(all, heldByOthers().values());
        return new Past(
                describe(expiring),
                readable.values().stream().map(files()::withoutDeletes).toList(),
                unreadable,
                Orphans.manifests(opened.table().orElseThrow(), expiring).stream()
                        .anyMatch(this::tellsOfGoneFiles),
                holders(),
                searched.io() instanceof SupportsPrefixOperations
                        ? List.of()
                        : List.of("the files of writes that died, since the table's FileIO cannot list"));
    }

    /** A manifest keeps the bounds of a file that it has lost, so all are written again before the snapshots go. */
    @Override
    public void forgetPast(Instant began) {
        opened.requireUnchanged();
        Table table = opened.table().orElseThrow();
        IcebergCommit last = opened.last().orElseThrow();
        RewriteManifests rewrite = table.rewriteManifests().clusterBy(file -> 0);
        for (ManifestFile manifest : table.currentSnapshot().deleteManifests(table.io())) {
            if (manifest.hasDeletedFiles()) {
                rewrite.deleteManifest(manifest);
                withLiveFiles(table, manifest).ifPresent(rewrite::addManifest);
            }
        }
        StoredCommits.fence(rewrite, last.position(), table.currentSnapshot());
        StoredCommits.carryOver(table, rewrite, last);
        rewrite.commit();

        Set<Long> heads =
                table.refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
        Map<Boolean, List<Snapshot>> byStaying = IterableUtils.toList(table.snapshots()).stream()
                .collect(Collectors.partitioningBy(snapshot -> heads.contains(snapshot.snapshotId())));
        List<Snapshot> going = requireNonNull(byStaying.get(false));
        // Iceberg deletes files after its commit, and a kill in between would leave nothing that tells of them.
        SetUtils.difference(
                        dataFiles(going).keySet(),
                        dataFiles(requireNonNull(byStaying.get(true))).keySet())
                .forEach(table.io()::deleteFile);
        ExpireSnapshots expiry = table.expireSnapshots().expireOlderThan(0);
        going.forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
        expiry.commit();

        Orphans.removeAll(table, last.position(), began);
        opened.folder().removeEndedWrites(last.position());
        opened.folder().removeEmptyPartitions(table.location());
    }

    /** Iceberg leaves the manifests of delete files as they are, with the partition's values of each that they have lost. */
    private static Optional<ManifestFile> withLiveFiles(Table table, ManifestFile manifest) {
        if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
            return Optional.empty();
        }
        String location = ((BaseTable) table).operations().metadataFileLocation(UUID.randomUUID() + "-m0.avro");
        ManifestWriter<DeleteFile> copy = ManifestFiles.writeDeleteManifest(
                TableUtil.formatVersion(table),
                table.specs().get(manifest.partitionSpecId()),
                table.io().newOutputFile(location),
                null);
        try (copy) {
            Orphans.forEachFile(
                    table,
                    manifest,
                    file -> copy.existing(
                            (DeleteFile) file,
                            manifest.snapshotId(),
                            file.dataSequenceNumber(),
                            file.fileSequenceNumber()));
        } catch (IOException e) {
            throw Failure.outage("cannot write " + location, e);
        }
        return Optional.of(copy.toManifestFile());
    }

    /** A manifest keeps the bounds of the files that its snapshot removed, and those files go with that snapshot's parent. */
    private boolean tellsOfGoneFiles(ManifestFile manifest) {
        Snapshot remover = manifest.snapshotId() == null ? null : searched.snapshot(manifest.snapshotId());
        boolean hasParent =
                remover != null && remover.parentId() != null && searched.snapshot(remover.parentId()) != null;
        return manifest.hasDeletedFiles() && !hasParent;
    }

    private Map<String, Snapshot> heldByOthers() {
        Map<String, Snapshot> heads = new TreeMap<>();
        searched.refs().forEach((name, ref) -> {
            if (!name.equals(SnapshotRef.MAIN_BRANCH)) {
                heads.put((ref.isTag() ? "tag " : "branch ") + name, searched.snapshot(ref.snapshotId()));
            }
        });
        return heads;
    }

    private Map<String, Set<String>> holders() {
        Map<String, Set<String>> holders = new TreeMap<>();
        heldByOthers().forEach((name, snapshot) -> {
            Set<String> files = new HashSet<>(dataFiles(List.of(snapshot)).keySet());
            SnapshotChanges.builderFor(searched)
                    .snapshot(snapshot)
                    .build()
                    .removedDataFiles()
                    .forEach(file -> files.add(file.location()));
            holders.put(name, files);
        });
        return holders;
    }

    private Map<String, DataFile> dataFiles(List<Snapshot> snapshots) {
        Map<String, DataFile> files = new HashMap<>();
        Table table = opened.table().orElseThrow();
        for (ManifestFile manifest : Orphans.manifests(table, snapshots)) {
            if (manifest.content() == ManifestContent.DATA) {
                Orphans.forEachFile(
                        table, manifest, file -> files.put(file.location(), ((DataFile) file).copyWithoutStats()));
            }
        }
        return files;
    }

    /** Whether today's schema finds the values that the snapshot's files have under these names. */
    private boolean hasSameColumns(Snapshot snapshot, List<String> names) {
        Schema then = snapshot.schemaId() == null
                ? searched.schema()
                : searched.schemas().get(snapshot.schemaId());
        return then != null
                && TypeUtil.indexById(then.select(names).asStruct()).values().stream()
                        .allMatch(field -> {
                            Type now = searched.schema().findType(field.fieldId());
                            return now != null
                                    && (now.isPrimitiveType()
                                            ? TypeUtil.isPromotionAllowed(field.type(), now.asPrimitiveType())
                                            : now.typeId() == field.type().typeId());
                        });
    }

    private static void requireNoEqualityDeletes(Snapshot current) {
        Map<String, String> summary = requireNonNullElse(current.summary(), Map.of());
        if (!summary.getOrDefault(SnapshotSummary.TOTAL_EQ_DELETES_PROP, "0").equals("0")) {
            throw Failure.fault(
                    "another engine has left equality deletes in the table, which hold keys. Nothing was changed; first remove them with Iceberg's rewrite_data_files and its option remove-dangling-deletes");
        }
    }

    private static String describe(List<Snapshot> snapshots) {
        return snapshots.stream()
                .map(Snapshot::timestampMillis)
                .min(Comparator.naturalOrder())
                .map(oldest -> snapshots.size() + " snapshots, back to "
                        + Instant.ofEpochMilli(oldest).truncatedTo(ChronoUnit.SECONDS))
                .orElse("");
    }
}
