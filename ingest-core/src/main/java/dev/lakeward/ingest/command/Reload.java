package dev.lakeward.ingest.command;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.audit.DueRows;
import dev.lakeward.ingest.audit.Scope;
import dev.lakeward.ingest.audit.TopicRecords;
import dev.lakeward.ingest.batch.EarlierDefaults;
import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Identity;
import dev.lakeward.ingest.erased.PurgeFiles;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.KafkaCluster;
import dev.lakeward.ingest.kafka.StartingPoint;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.Draft;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.ReloadStart;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.util.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Builds a table again from its first load and its topic, with today's settings, and swaps that in by one commit.
 *
 * @param dropsForeignRows whether the user has said that what other programs wrote may go
 */
record Reload(TableOpener tables, Storage storage, TableConfig config, boolean dropsForeignRows) {
    Reply run(Runnable beforeCommit) {
        // As a log, the table is not held against today's key.
        try (Sink real = tables.writeSink(config.asLog().asFound())) {
            real.rebuilder()
                    .orElseThrow(() -> Failure.fault("reload is not built for "
                            + real.state().format() + " tables; load a new table under another name"))
                    .requireReplaceable();
            if (OpenTable.isStoredAsLog(config, real)) {
                throw Failure.fault(
                        "it is stored as a log of changes, and its settings would make a mirror of it. Nothing was changed; set ingest.op=insert to keep the log, or ingest.key for a mirror");
            }
            Position old = real.state().position();
            if (old == null) {
                throw Failure.fault(
                        "it has no position, so nothing tells where its rows came from. Nothing was changed; run the job");
            }
            try (Draft draft = new Draft(tables, storage, config, real, beforeCommit)) {
                Position reached = draft.swapInto(config, real, build(draft, real, old));
                return Reply.done("reloaded through " + reached);
            }
        }
    }

    /** Returns where the draft began. */
    private Position build(Draft draft, Sink real, Position old) {
        try {
            KafkaCluster kafka = tables.kafkaOf(config);
            TopicState topic = kafka.state(config.source().topics())
                    .numberedAs(StartingPoint.order(config.source(), Optional.of(old)));
            ReloadStart start = new ReloadStart(config, old, topic, kafka);
            Position first = start.position(EarlierDefaults.holdFor(real.state()));
            draft.begin(first, respectedPurges(real, old));
            draft.build(topic.latest());
            try (OpenTable built = tables.read(draft.config())) {
                check(built, real, start, first);
            }
            draft.expire();
            return first;
        } catch (Exception e) {
            Log.trace(config.name(), e);
            throw Failure.fault(StringUtils.removeEnd(
                            TableFormats.classify(config, e).getMessage(), ".") + ". The reload changed nothing");
        }
    }

    private void check(OpenTable built, Sink real, ReloadStart start, Position first) {
        Position reached = requireNonNull(built.state().position());
        if (built.state().columns().isEmpty()) {
            throw Failure.fault("neither its topic nor a first load has a row to give it columns");
        }
        Life.Load then = start.old().life().load();
        Life.Load now = reached.life().load();
        boolean hasOtherRows = then != null && then.isFinished() && now != null && now.checksum() != then.checksum();
        if (hasOtherRows && !start.isPlaced() && !config.target().write().looksUpKeys()) {
            throw Failure.fault(
                    "the source of its first load has changed, and may now have rows that the topic has too; say where the topic takes over, by --checkpoint "
                            + config.source().topic() + ",0:<offset>,...");
        }
        if (!real.state().hasData()) {
            return;
        }
        try (DueRows due = new DueRows(built.config(), built.sink(), built.plans(), built.session())) {
            ReloadedRows rows = new ReloadedRows(config, real, built, ranges -> recordsOf(built, due, ranges));
            if (!start.old().life().isLoading()) {
                new LostRows(rows, gapOf(start, first, reached), first.rangesUpTo(reached)).requireNone();
            }
            if (!dropsForeignRows && !real.rebuilder().orElseThrow().hasOnlyOwnRows()) {
                ForeignRows.requireNone(rows);
            }
        }
    }

    private Dataset<Row> recordsOf(OpenTable built, DueRows due, List<OffsetRange> ranges) {
        built.discoverSchemas(ranges);
        TopicRecords records = TopicRecords.of(new Auditor(tables, storage).audited(built), built.session(), ranges);
        Position reached = requireNonNull(built.state().position());
        return due.readEach(
                        records,
                        reached,
                        new DecodeSpec.Skip(),
                        rows -> rows.rdd().count())
                .due()
                .rows()
                .dataset();
    }

    /** Why the draft may not have read all that the table has. */
    private @Nullable String gapOf(ReloadStart start, Position first, Position reached) {
        Scope scope = start.scope();
        if (scope.gap() != null) {
            return scope.gap();
        }
        if (scope.ranges().stream().anyMatch(range -> range.from() < first.next(range.partition()))) {
            return "the reload begins at " + first + ", past records that the table has read";
        }
        Life.Load load = reached.life().load();
        long records = reached.accounts().total().records() - (load == null ? 0 : load.rows());
        return records >= BatchCutter.size(first.rangesUpTo(reached))
                ? null
                : start.kafka().whyMayBeCompacted(config.source().topics()).orElse(null);
    }

    /** A key that the database has used again since its purge is in the table, and must be loaded like any other. */
    private Purges respectedPurges(Sink real, Position old) {
        Purges purges = new PurgeFiles(storage, real.workFolder()).read(old);
        if (!LoadedRows.isLive(config)
                || purges.rows().isEmpty()
                || !real.state().hasData()) {
            return purges;
        }
        Dataset<Row> rows = real.readRows();
        StructType columns = rows.schema();
        List<Purges.Digests> all = purges.rows();
        String salt = purges.salt();
        return purges.without(Set.copyOf(Rdds.collect(Rdds.map(Datasets.rows(rows), some -> {
            Function<InternalRow, Optional<String>> digestOf = Identity.among(salt, all, columns);
            List<String> found = new ArrayList<>();
            some.forEachRemaining(row -> digestOf.apply(row).ifPresent(found::add));
            return found.iterator();
        }))));
    }
}
