/** Delta Lake tables. Each commit is one version of the log, whose transaction id names the file of its position. */
package dev.lakeward.ingest.sink.delta;
