package dev.lakeward.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.batch.Batch;
import dev.lakeward.ingest.config.LifeConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.load.DistinctKeys;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.load.Takeover;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.util.Log;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Cuts a table's first load into batches. Each commit stores how many parts are in, so a load resumes where it was cut off. */
final class FirstLoad {
    /** Batches that must search the table grow with it, so that all their searches together take linear time. */
    private static final int LOADED_PARTS_FOR_EACH_NEW = 4;

    private final OpenTable table;
    private final TableConfig config;
    private final LoadedRows rows;
    private final boolean hasUniqueKeys;

    /** Looks at the source, and refuses one that is no longer what the loaded parts came from. */
    FirstLoad(OpenTable table, Life.Load load) {
        this.table = table;
        this.config = table.config();
        LifeConfig.Initial initial = config.life().initial();
        if (initial == null) {
            throw Failure.fault(
                    "its first load has yet to end, and ingest.initial.format is no longer set; restore the settings of the load, or run reload, which builds the table without it");
        }
        this.rows =
                table.loadedRows(table.purges(), load.loadedParts() > 0 ? Optional.of(load.split()) : Optional.empty());
        if (config.target().write().replacesRows() && table.plans().layout().isEmpty()) {
            throw Failure.missing(
                    "its first load needs the table's key, and the topic has no record yet whose Kafka key could tell it; set ingest.key");
        }
        if (load.loadedParts() > 0
                && (rows.parts() != load.parts() || checksumUpTo(load.loadedParts()) != load.checksum())) {
            throw Failure.fault(
                    "the source of its first load has changed since the load began, so going on could repeat or miss rows; run reload, which begins afresh");
        }
        // A load that resumes is checked again, since its settings or its later parts may have changed.
        DistinctKeys keys = rows.distinctKeys();
        boolean areUnique = keys.areUniqueInSource();
        if (!areUnique) {
            keys.requireSameRowsUnderEach(table.sink());
        }
        this.hasUniqueKeys = areUnique && initial.readsFiles();
    }

    /** The position of a new table that has a first load. The offsets are noted before any row is read. */
    static Position start(TableConfig config, TopicState topic, Position configured) {
        boolean isPlaced =
                config.source().checkpoint() != null || config.source().resetsTableWithRows();
        if (!isPlaced && !config.target().write().looksUpKeys()) {
            throw needsTakeover(config, " or by auto.offset.reset in the table's own file");
        }
        Takeover takeover = new Takeover(config, topic);
        Position start = configured.withFacts(configured.facts().withDoubts(takeover.requireConnector(isPlaced)));
        if (!isPlaced) {
            // The changes that the loaded rows already have do no harm when they come again.
            start = start.withOffsets(takeover.isAtEnd() ? topic.latest() : topic.earliest());
        }
        return start.withLife(start.life().with(Life.Load.before(start.offsets())));
    }

    static Failure needsTakeover(TableConfig config, String otherWay) {
        return Failure.fault(
                "the table has no key, so nothing tells a row of its first load from its record in the topic; say where the topic takes over, by --checkpoint "
                        + config.source().topic()
                        + ",0:<offset>,..." + otherWay);
    }

    /** The next batch, which has a part for each of these cores, or more if it must search a large table. */
    Batch next(Position position, int cores) {
        Life.Load before = requireNonNull(position.life().load());
        boolean searches = config.target().write().looksUpKeys() && !hasUniqueKeys;
        int count = Math.max(cores, searches ? before.loadedParts() / LOADED_PARTS_FOR_EACH_NEW : 0);
        int until = Math.min(rows.parts(), before.loadedParts() + count);
        LoadedRows.Parts parts = rows.read(before.loadedParts(), until);
        return new Batch(
                parts.records().records(),
                parts.records().tasks(),
                position,
                position.offsets().keySet(),
                List.of(),
                new Batch.Loading() {
                    @Override
                    public BatchPlan withoutPurged(BatchPlan plan) {
                        return rows.withoutPurged(plan);
                    }

                    @Override
                    public boolean hasUniqueKeys() {
                        return hasUniqueKeys;
                    }

                    @Override
                    public int growth() {
                        return (count + cores - 1) / cores;
                    }

                    @Override
                    public Life.Load progress() {
                        LoadedRows.Sum sum = parts.sum().get();
                        return new Life.Load(
                                before.takeover(),
                                until == rows.parts() ? Map.of() : rows.split(),
                                rows.parts(),
                                until,
                                before.rows() + sum.rows(),
                                LoadedRows.isLive(config) ? rows.hashOfParts() : before.checksum() + sum.checksum());
                    }
                });
    }

    private long checksumUpTo(int part) {
        Log.info(table.config().name(), "resumes its first load after part " + part);
        return LoadedRows.isLive(config)
                ? rows.hashOfParts()
                : rows.sumUpTo(part).checksum();
    }
}
