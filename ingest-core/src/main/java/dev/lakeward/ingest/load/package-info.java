/**
 * Reads the rows of a first load from a Spark data source.
 *
 * <p>{@link LoadedRows} turns them into records of one more schema of the table's topic. So they pass the same rules, masks and
 * write mode as its changes do.
 */
package dev.lakeward.ingest.load;
