package dev.lakeward.ingest.purge;

import java.util.List;

/**
 * What a purge erases from one table. It holds no value of any row. {@code --json} prints these names.
 *
 * @param rows the rows that readers saw
 * @param hiddenCopies the rows that only files held: deleted and replaced ones, and those of earlier versions
 * @param files the table's present data files that are written again or removed
 * @param records the records in Kafka that the table never reads again
 * @param history the earlier versions that expire; empty if none does
 * @param lackedColumns the columns of the condition that the table does not have
 * @param notes what the user should know of this purge
 * @param outOfReach where the rows may still be
 */
public record Receipt(
        long rows,
        long hiddenCopies,
        long files,
        long deadLetters,
        long records,
        String history,
        List<String> lackedColumns,
        List<String> notes,
        List<String> outOfReach) {}
