package dev.lakeward.ingest.batch.task;

/**
 * What became of some records.
 *
 * @param records how many were read
 * @param bytes the size of their values
 * @param rows the rows that they gave. A change of a key gives two, and a truncate none.
 * @param deletes how many of those rows remove their key
 * @param nulls those that were skipped, because they had no value or were sent before
 * @param bad those that could not be read or stored, and became dead letters
 * @param filtered those that the filter or the list of event types left out
 * @param tombstones those that delete a plain row
 * @param rescued those whose row has a value in {@code _rescued}
 */
public record RecordCounts(
        long records,
        long bytes,
        long rows,
        long deletes,
        long nulls,
        long bad,
        long filtered,
        long tombstones,
        long rescued) {
    static final RecordCounts NONE = new RecordCounts(0, 0, 0, 0, 0, 0, 0, 0, 0);

    /** These counts once so many rows have turned out to be copies. A transformer may have made more rows than there were records. */
    public RecordCounts withCopies(long copies) {
        return new RecordCounts(
                records,
                bytes,
                rows,
                deletes,
                Math.min(nulls + copies, records - bad - filtered),
                bad,
                filtered,
                tombstones,
                rescued);
    }

    RecordCounts plus(RecordCounts other) {
        return new RecordCounts(
                records + other.records,
                bytes + other.bytes,
                rows + other.rows,
                deletes + other.deletes,
                nulls + other.nulls,
                bad + other.bad,
                filtered + other.filtered,
                tombstones + other.tombstones,
                rescued + other.rescued);
    }
}
