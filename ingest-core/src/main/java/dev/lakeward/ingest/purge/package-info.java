/**
 * Works out what a purge must erase, and writes nothing.
 *
 * <p>Start with {@link PurgePlan}. It tests the {@link RowCondition} on the table's files, on its topic's records and on its dead
 * letters. {@link KeyFate} then decides, for each key that was found, which of its versions go.
 */
package dev.lakeward.ingest.purge;
