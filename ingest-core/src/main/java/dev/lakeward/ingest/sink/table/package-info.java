/**
 * What all table formats with immutable data files share. It imports no format's library.
 *
 * <p>A format shows its files as a {@link FileTable}, makes new ones as a {@link FileOutput}, and commits {@link
 * FileChanges}. The rest is done here:
 *
 * <ul>
 *   <li>{@link FileWrite} stages a batch, and keeps its marks in the {@link WorkFolder}.
 *   <li>{@link KeyIndex} finds rows by their key, and {@link FileScanner} by any test. Both give {@link FoundRows}.
 *   <li>{@link FileRows} gives the pipeline the stored rows of a batch's keys.
 *   <li>{@link FileRewriter} removes found rows, and copies files.
 *   <li>{@link FileMerger} merges small files, and {@link RowCut} takes rows out for a rewind.
 * </ul>
 */
package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.sink.FoundRows;
