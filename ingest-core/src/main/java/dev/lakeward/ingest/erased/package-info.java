/** What a table remembers of its purges, so that reading a source again brings no erased row back. It holds no value of any row. */
package dev.lakeward.ingest.erased;
