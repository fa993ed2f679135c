/** A Delta table's data files, their statistics and their deletion vectors, as {@code sink.table} needs them. */
package dev.lakeward.ingest.sink.delta.files;
