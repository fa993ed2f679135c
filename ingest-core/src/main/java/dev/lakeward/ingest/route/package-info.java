/**
 * Splits a topic into a table for each value, and reads it once for all of them.
 *
 * <p>Each table keeps its own position, and cuts and commits its own batches. Start with {@link TableRoute}, through which a table
 * gets its share of a batch's records. It asks the {@link SharedTopic}, which fetches the offsets that no other table has fetched yet. There
 * {@link RouteReader} finds each record's value, and {@link SplitTask} sorts the records by it into Spark's shuffle files. A
 * {@link Selector} then says which of them are one table's.
 */
package dev.lakeward.ingest.route;
