/** Serves the probes, the metrics and the status page. Start with {@link dev.lakeward.ingest.web.StatusServer}. */
package dev.lakeward.ingest.web;
