package dev.lakeward.examples.bench;

import java.util.List;

/** Topics that each hold the same records, and feed the table of their name in the database {@code bench}. */
record Load(List<String> topics, Shape shape, long records, int schemaId) {}
