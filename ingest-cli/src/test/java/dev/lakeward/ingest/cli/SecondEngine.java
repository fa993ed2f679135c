package dev.lakeward.ingest.cli;

/** What another engine does to a table that a job is writing. None of it changes a row. */
interface SecondEngine {
    /** The prefix of the columns that it adds. */
    String COLUMN = "added";

    void compact();

    /** Does away with earlier versions, as far as is safe beside a writer. */
    void expire();

    void alter();
}
