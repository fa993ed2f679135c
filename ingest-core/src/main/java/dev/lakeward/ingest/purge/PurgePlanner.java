package dev.lakeward.ingest.purge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.audit.AuditedTable;
import dev.lakeward.ingest.audit.Scope;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Identity;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.SetUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Searches a table's files, its topic and its dead letters for one {@link PurgePlan}. */
final class PurgePlanner {
    private static final List<String> ALWAYS_OUT_OF_REACH = List.of(
            "Kafka's own records, until its retention removes them",
            "the source of the topic and of a first load",
            "older versions of objects in a bucket, a trash folder, backups, copies and logs");

    private final AuditedTable table;
    private final TableConfig config;
    private final SparkSession spark;
    private final Position position;
    private final String sql;
    private final List<OffsetRange> ranges;
    private final Optional<Eraser> eraser;
    private final RowCondition condition;
    private final Subject subject;
    private final Eraser.Past past;

    /** What the searches have found. */
    private record Found(
            List<FileSearch.Found> present,
            List<FileSearch.Found> earlier,
            RecordSearch.Found inKafka,
            BadRecordTest test) {
        Stream<StoredRow> rows() {
            return Stream.concat(present.stream(), earlier.stream()).flatMap(file -> file.rows().stream());
        }
    }

    PurgePlanner(AuditedTable table, SparkSession spark, Position position, String sql) {
        this.table = table;
        this.config = table.config();
        this.spark = spark;
        this.position = position;
        this.sql = sql;
        TableState state = table.sink().state();
        this.eraser = state.columns().isEmpty()
                ? Optional.empty()
                : Optional.of(table.sink().eraser("a purge"));
        Map<Integer, Long> ends = new HashMap<>(position.offsets());
        ends.putAll(table.topic().latest());
        // A rewind or a reload may go back to before the table's start, and reads what a checkpoint has skipped.
        Coverage coverage = position.accounts().coverage();
        Coverage fromFirstRecord =
                new Coverage(Coverage.Origin.NOTHING, new TreeMap<>(), List.of(), coverage.wentBackFrom(), false);
        this.ranges = Scope.of(
                        position.withOffsets(ends)
                                .withAccounts(position.accounts().with(fromFirstRecord)),
                        table.topic(),
                        config.source().offsetReset())
                .ranges();
        table.discover().accept(ranges);
        TableLayout planned = table.plans().layout().orElse(state.layout());
        StructType columns = state.columns().isEmpty() ? planned.columns() : state.columns();
        // A routed table has only the columns of its own records.
        this.condition = RowCondition.of(
                sql,
                columns,
                table,
                spark,
                config.routing() != null || state.columns().isEmpty());
        List<String> key =
                config.target().write().looksUpKeys() && !planned.columns().isEmpty() ? planned.key() : List.of();
        this.subject =
                new Subject(new Identity(table.purges().salt(), key.isEmpty() ? condition.columns() : key), (StructType)
                        CharVarcharUtils.replaceCharVarcharWithString(planned.select(key)));
        this.past = eraser.map(found -> found.past(searchOf(found, Set.of()).columns()))
                .orElse(Eraser.Past.NONE);
    }

    PurgePlan plan() {
        Found found = search();
        Map<String, List<StoredRow>> rows = found.rows().collect(groupingBy(StoredRow::identity));
        Map<String, List<RecordSearch.Hit>> hits =
                found.inKafka().hits().stream().collect(groupingBy(RecordSearch.Hit::identity));
        Map<String, KeyFate> fates = new HashMap<>();
        for (String identity : SetUtils.union(rows.keySet(), hits.keySet())) {
            fates.put(identity, fateOf(rows.getOrDefault(identity, List.of()), hits.getOrDefault(identity, List.of())));
        }
        List<StoredRow> erased =
                fates.values().stream().flatMap(fate -> fate.rows().stream()).toList();
        Set<Purges.Place> records =
                fates.values().stream().flatMap(fate -> fate.records().stream()).collect(toCollection(HashSet::new));
        long liveRows = erased.stream().filter(StoredRow::isLive).count();
        long readRecords = records.stream()
                .filter(this::isRead)
                .filter(place -> !wasSkipped(place))
                .count();
        boolean sharesRecords = spareShared(found, records);
        requireNotHeld(erased);

        records.addAll(found.inKafka().bad());
        Map<String, Purges.Place> letters = new LetterSearch(table, spark, position.topics())
                .find(records, found.test().orBefore(versionsOf(fates)));
        records.addAll(letters.values());
        // A write that died may have left files with a record that the table has yet to commit.
        boolean forgetsPast =
                !erased.isEmpty() || !records.isEmpty() || !past.unreadable().isEmpty() || past.tellsOfGoneFiles();
        boolean isTraced = !sharesRecords && isTraced(found, liveRows, readRecords);
        if (!isTraced && !reached().equals(position.offsets())) {
            throw Failure.fault(
                    "some of those rows cannot be traced to their records, which the table has yet to read again after its rewind. Nothing was changed; purge once it has caught up");
        }
        List<FoundRows> files = filesOf(found.present(), erased);
        return new PurgePlan(
                eraser,
                files,
                letters.keySet(),
                wholeKeys(found, fates),
                table.purges()
                        .plus(
                                records,
                                digestsOf(fates),
                                isTraced ? null : new Purges.Floor(position.topics(), reached()),
                                table.topic().earliest()),
                forgetsPast && eraser.isPresent(),
                new Receipt(
                        liveRows,
                        erased.size() - liveRows,
                        files.size(),
                        letters.size(),
                        records.size(),
                        forgetsPast ? past.description() : "",
                        condition.lacking(),
                        notes(isTraced),
                        outOfReach()));
    }

    /** A key that one search finds may have other versions in the files or in Kafka, which then takes a second look. */
    private Found search() {
        List<FileSearch.Found> present = inFiles(Set.of(), /* arePresent= */ true);
        List<FileSearch.Found> earlier = inFiles(Set.of(), /* arePresent= */ false);
        List<StoredRow> matching = Stream.concat(present.stream(), earlier.stream())
                .flatMap(file -> file.rows().stream())
                .toList();
        Set<String> keys = keysOf(matching.stream().map(StoredRow::identity));
        BadRecordTest test = new BadRecordTest(
                condition,
                subject,
                keysOf(matching.stream().filter(StoredRow::isCurrent).map(StoredRow::identity)),
                Map.of());
        RecordSearch records = new RecordSearch(table, spark, position, sql, subject);
        RecordSearch.Found inKafka = records.find(ranges, keys, test);
        Set<String> all =
                keysOf(Stream.concat(keys.stream(), inKafka.hits().stream().map(RecordSearch.Hit::identity)));
        boolean readsOnlyKey = Names.without(
                        condition.test().inputs(), subject.identity().columns())
                .isEmpty();
        if (all.isEmpty() || (readsOnlyKey && all.equals(keys))) {
            return new Found(present, earlier, inKafka, test);
        }
        return new Found(
                inFiles(all, /* arePresent= */ true),
                inFiles(all, /* arePresent= */ false),
                all.equals(keys) ? inKafka : records.find(ranges, all, test),
                test);
    }

    private List<FileSearch.Found> inFiles(Set<String> keys, boolean arePresent) {
        return eraser.map(found -> searchOf(found, keys)
                        .in(spark, arePresent ? found.files().files(List.of()) : past.files(), arePresent))
                .orElse(List.of());
    }

    private FileSearch searchOf(Eraser files, Set<String> keys) {
        return new FileSearch(
                files.files(), condition, subject, config.target().write().hasRowPerVersion(), keys);
    }

    private Set<String> keysOf(Stream<String> identities) {
        return subject.key().isEmpty() ? Set.of() : identities.collect(toSet());
    }

    private KeyFate fateOf(List<StoredRow> rows, List<RecordSearch.Hit> hits) {
        if (subject.key().isEmpty()) {
            return KeyFate.ofSingleRows(rows, hits);
        }
        if (!WriteModes.of(config).followsKeys()) {
            return KeyFate.ofCopies(rows, hits);
        }
        boolean isMatchComing =
                hits.stream().anyMatch(hit -> hit.matches() && hit.place() != null && !isRead(hit.place()));
        boolean hasOtherRow = rows.stream().anyMatch(row -> row.isLive() && !row.matches());
        if (isMatchComing && hasOtherRow && !config.target().write().ordering().isEmpty()) {
            throw Failure.fault(
                    "a record that meets the condition waits in Kafka, and may rank below the row of its key, which does not. Nothing was changed; purge once the table has caught up");
        }
        return KeyFate.ofVersions(rows, hits, this::isRead);
    }

    /** The erased records of each key, if the table follows its keys. A replay of an earlier letter would bring the key back. */
    private Map<String, List<Purges.Place>> versionsOf(Map<String, KeyFate> fates) {
        if (subject.key().isEmpty() || !WriteModes.of(config).followsKeys()) {
            return Map.of();
        }
        return fates.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, fate -> fate.getValue().records()));
    }

    /** Takes out the records that also give other rows, which must not be lost. Returns whether there are any. */
    private boolean spareShared(Found found, Set<Purges.Place> records) {
        Set<Purges.Place> shared = found.inKafka().hits().stream()
                .filter(RecordSearch.Hit::isShared)
                .map(hit -> requireNonNull(hit.place()))
                .filter(records::contains)
                .collect(toSet());
        if (!shared.stream().allMatch(this::isRead)) {
            throw Failure.fault(
                    "the transformer makes both such rows and others of a record that the table has yet to read. Nothing was changed; purge once it has caught up");
        }
        return records.removeAll(shared);
    }

    private boolean wasSkipped(Purges.Place place) {
        return position.accounts().coverage().unread().stream()
                .anyMatch(range -> range.partition() == place.partition()
                        && range.from() <= place.offset()
                        && place.offset() < range.until());
    }

    private boolean isRead(Purges.Place place) {
        return place.offset()
                < Math.max(
                        position.next(place.partition()),
                        position.accounts().coverage().wentBackFrom().getOrDefault(place.partition(), 0L));
    }

    private SortedMap<Integer, Long> reached() {
        SortedMap<Integer, Long> offsets = new TreeMap<>(position.offsets());
        position.accounts()
                .coverage()
                .wentBackFrom()
                .forEach((partition, offset) -> offsets.merge(partition, offset, Math::max));
        return offsets;
    }

    /** A row from before a rule or a transformer may meet the condition while its record, as it is read today, does not. */
    private boolean isTraced(Found found, long liveRows, long readRecords) {
        if (found.inKafka().hits().stream().anyMatch(hit -> hit.place() == null)) {
            return false;
        }
        boolean lacksRecords = subject.key().isEmpty() ? readRecords < liveRows : readRecords == 0 && liveRows > 0;
        if (!lacksRecords || ranges.stream().noneMatch(range -> range.from() < position.next(range.partition()))) {
            return true;
        }
        ColumnRules rules = config.decode().rules().columns();
        boolean mayHaveChanged = subject.key().isEmpty()
                && (!config.transformers().isEmpty()
                        || !config.decode().rules().filters().isEmpty()
                        || condition.columns().stream()
                                .anyMatch(column -> ColumnPaths.covers(rules.hidden(), column)
                                        || (!rules.keep().isEmpty() && !ColumnPaths.covers(rules.keep(), column))));
        boolean mayHaveOtherSource =
                Scope.of(position, table.topic(), config.source().offsetReset()).gap() != null
                        || table.kafka()
                                .whyMayBeCompacted(config.source().topics())
                                .isPresent();
        return !mayHaveChanged && (mayHaveOtherSource || !subject.key().isEmpty());
    }

    private void requireNotHeld(List<StoredRow> erased) {
        Set<String> files = erased.stream().map(StoredRow::file).collect(toCollection(HashSet::new));
        files.addAll(past.unreadable());
        List<String> holders = past.holders().entrySet().stream()
                .filter(held -> !Collections.disjoint(files, held.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        if (!holders.isEmpty()) {
            throw Failure.fault("the " + String.join(" and the ", holders) + (holders.size() == 1 ? " keeps" : " keep")
                    + " files that have those rows, or that cannot be searched for them. Nothing was changed; drop or move "
                    + (holders.size() == 1 ? "it" : "them") + " in another engine, and purge again");
        }
    }

    private static List<FoundRows> filesOf(List<FileSearch.Found> present, List<StoredRow> erased) {
        Map<String, List<StoredRow>> byFile = erased.stream().collect(groupingBy(StoredRow::file));
        return present.stream()
                .filter(found -> byFile.containsKey(found.file().location()))
                .map(found -> {
                    Roaring64NavigableMap positions = new Roaring64NavigableMap();
                    requireNonNull(byFile.get(found.file().location())).stream()
                            .filter(StoredRow::isLive)
                            .forEach(row -> positions.addLong(row.position()));
                    return new FoundRows(found.file(), positions, found.liveRows());
                })
                .toList();
    }

    private Optional<Dataset<Row>> wholeKeys(Found found, Map<String, KeyFate> fates) {
        Map<String, byte[]> keys = new HashMap<>();
        found.rows().forEach(row -> keys.put(row.identity(), row.key()));
        found.inKafka().hits().forEach(hit -> keys.put(hit.identity(), hit.key()));
        keys.keySet().removeIf(identity -> !requireNonNull(fates.get(identity)).isWhole());
        return subject.key().isEmpty() || keys.isEmpty()
                ? Optional.empty()
                : Optional.of(subject.unpack(spark, List.copyOf(keys.values())));
    }

    private Purges.Digests digestsOf(Map<String, KeyFate> fates) {
        List<String> columns = subject.identity().columns();
        return new Purges.Digests(
                columns,
                table.purges().rulesOf(columns, config),
                fates.entrySet().stream()
                        .filter(fate -> fate.getValue().reachesFirstLoad())
                        .map(Map.Entry::getKey)
                        .collect(toSet()));
    }

    private List<String> outOfReach() {
        List<String> places = ListUtils.union(ALWAYS_OUT_OF_REACH, past.outOfReach());
        if (config.routing() != null) {
            places.add("the values of ingest.route.by, in the names of routed tables and under _routes");
        }
        return places;
    }

    private List<String> notes(boolean isTraced) {
        List<String> notes = new ArrayList<>();
        condition.columns().stream()
                .filter(column ->
                        ColumnPaths.covers(config.decode().rules().columns().masks(), column))
                .forEach(column -> notes.add(
                        "the column " + column + " is masked, so the condition was tested on its masked values"));
        if (!condition.lacking().isEmpty()) {
            notes.add("it has no column " + String.join(", ", condition.lacking()));
        }
        if (!isTraced) {
            notes.add("some rows could not be traced to their records, so no rewind or reload may go below "
                    + position.withOffsets(reached()));
        }
        return notes;
    }
}
