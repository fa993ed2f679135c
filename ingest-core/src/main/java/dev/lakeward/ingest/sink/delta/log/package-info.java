/** A Delta table's log. Only this package uses Delta Kernel, most of whose classes here are its internal ones. */
package dev.lakeward.ingest.sink.delta.log;
