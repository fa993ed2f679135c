package dev.lakeward.ingest.command;

import dev.lakeward.ingest.batch.EarlierDefaults;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.kafka.RewindTarget;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.RewindPlan;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.table.TableWriter;
import dev.lakeward.ingest.util.Log;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Takes a table back in its topics. One commit moves the position, and removes an append table's rows and the dead letters from
 * there on. If that commit had to go back further than was asked, ordinary batches then read up to the target.
 */
final class Rewind {
    private final TableOpener tables;

    Rewind(TableOpener tables) {
        this.tables = tables;
    }

    /** Says what a rewind would do. It writes nothing, so a job may be running. */
    Reply preview(TableConfig config, String to) {
        try (OpenTable table = tables.read(config)) {
            requireRewindable(table);
            Position now = table.pastLoss(table.startingPosition());
            Position target = target(table, now, to);
            if (!now.isAheadAnywhereOf(target)) {
                return nothingToDo(now);
            }
            return Reply.done("would go back from " + now + " to " + target + ", and remove "
                    + removed(plan(table, now, target), target));
        }
    }

    Reply run(TableConfig config, String to, Runnable beforeCommit) {
        try (TableWriter writer = tables.write(config, beforeCommit)) {
            requireRewindable(writer.table());
            writer.storeStartingPosition();
            Position now = writer.position();
            Position target = target(writer.table(), now, to);
            if (!now.isAheadAnywhereOf(target)) {
                return nothingToDo(now);
            }
            RewindPlan plan = plan(writer.table(), now, target);
            writer.rewind(plan);
            readUpTo(target, writer);
            String result = "went back from " + now + " to " + target + ", and removed " + removed(plan, target);
            Log.info(config.name(), result);
            return Reply.done(result);
        }
    }

    /**
     * An upsert table from before the key memory cannot tell that a record which is read again is older than its row. So all its
     * partitions go back to the time of the earliest such record, and the later rows come again too.
     */
    private static Position target(OpenTable table, Position now, String to) {
        RewindTarget targets = targets(table, now);
        Position asked = targets.of(to, table.config().decode().zone());
        if (!WriteModes.of(table.config()).followsKeys()
                || !EarlierDefaults.holdFor(table.state())
                || now.offsets().size() == 1
                || targets.goneFrom(asked).isPresent()) {
            return asked;
        }
        OptionalLong earliest = asked.rangesUpTo(now).stream()
                .flatMapToLong(range ->
                        RangeReader.firstTimestamp(
                                table.config().source().kafka(), table.topic().topics(), range)
                                .stream())
                .min();
        return earliest.isPresent() ? targets.alsoBackTo(asked, Instant.ofEpochMilli(earliest.getAsLong())) : asked;
    }

    private static void requireRewindable(OpenTable table) {
        if (WriteModes.of(table.config()).rewinding() == WriteMode.Rewinding.IMPOSSIBLE) {
            throw Failure.fault(
                    "with --op " + table.config().target().write().operation()
                            + " a table's rows do not follow from its offsets, so it cannot be rewound; --checkpoint moves its position alone");
        }
        if (table.state().position() == null) {
            throw Failure.fault("the table has no position to go back from; --checkpoint chooses its first");
        }
    }

    private static RewindPlan plan(OpenTable table, Position now, Position target) {
        RewindTarget kafka = targets(table, now);
        kafka.goneFrom(target).ifPresent(range -> {
            throw Failure.fault("Kafka no longer has " + range + ". Nothing was changed; Kafka starts at "
                    + table.topic().start());
        });
        RewindPlan plan = table.planRewind(now, target);
        table.purges().requireTraced(plan.position().rangesUpTo(now), now.topics());
        kafka.goneFrom(plan.position()).ifPresent(range -> {
            throw Failure.fault("the table's rows can be told apart only at " + plan.position()
                    + ", and Kafka no longer has " + range + ". Nothing was changed; choose a later point");
        });
        if (WriteModes.of(table.config()).rewinding() == WriteMode.Rewinding.REMOVES_ROWS) {
            kafka.replacedFrom(plan.position()).ifPresent(range -> {
                throw Failure.fault("Kafka no longer has the records that the table read at " + range
                        + ". Nothing was changed; choose a later point");
            });
            requireUncompacted(
                    table,
                    plan.position().rangesUpTo(now),
                    plan.removal().rows() + plan.letters().count());
        }
        return plan;
    }

    /** Log compaction takes records out of the middle of a range, which only reading it shows. */
    private static void requireUncompacted(OpenTable table, List<OffsetRange> ranges, long removed) {
        if (table.kafka().whyMayBeCompacted(table.config().source().topics()).isEmpty()) {
            return;
        }
        long values = 0;
        Predicate<KafkaRecord> isOwn = table.ownRecords();
        for (OffsetRange range : ranges) {
            try (RangeReader reader = new RangeReader(
                    table.config().source().kafka(), table.topic().topics(), range)) {
                while (values < removed && reader.hasNext()) {
                    KafkaRecord record = reader.next();
                    values += record.value() != null && isOwn.test(record) ? 1 : 0;
                }
            }
        }
        if (values < removed) {
            throw Failure.fault("the table has " + removed
                    + " rows and dead letters from there on, and Kafka no longer has more than " + values
                    + " of their records, as after log compaction. Nothing was changed; choose a later point");
        }
    }

    private static void readUpTo(Position target, TableWriter writer) {
        try {
            while (target.isAheadAnywhereOf(writer.position())) {
                writer.writeNextBatch(
                        writer.position().rangesUpTo(target),
                        writer.table().config().source().limit(),
                        TableWriter.LONGEST_CONTINUOUS_TASK);
            }
            writer.storePassedOffsets();
        } catch (Exception e) {
            throw Failure.fault("the table went back to " + writer.position()
                    + ", and its next run reads on from there. Reading up to " + target + " failed: "
                    + TableFormats.classify(writer.table().config(), e).getMessage());
        }
    }

    private static String removed(RewindPlan plan, Position target) {
        String counts = plan.removal().rows() + " rows and " + plan.letters().count() + " dead letters";
        if (!target.isAheadAnywhereOf(plan.position())) {
            return counts;
        }
        return counts + ": all from " + plan.position() + " on, of which those below the target are read again at once";
    }

    private static Reply nothingToDo(Position now) {
        return Reply.done("has read nothing from there on, and stays at " + now);
    }

    private static RewindTarget targets(OpenTable table, Position now) {
        return new RewindTarget(table.kafka(), table.topic(), now);
    }
}
