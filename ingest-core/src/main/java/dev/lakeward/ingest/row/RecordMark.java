package dev.lakeward.ingest.row;

/** Why a table must not read a record as it reads others. */
public sealed interface RecordMark {
    /** The record is a bad one, whatever it holds. */
    record Refused(String why) implements RecordMark {}

    /** The record deletes a row of any table, or changes one that is now another table's, so this table must not keep that row. */
    record Elsewhere() implements RecordMark {}

    /** A purge has erased the record's row, so it is left out. */
    record Purged() implements RecordMark {}

    /** The record is none of Kafka's. It stands for a row of a first load, and has these values in place of bytes. */
    @SuppressWarnings("ArrayRecordComponent") // It lives for one row.
    record Loaded(Object[] values) implements RecordMark {}
}
