package dev.lakeward.ingest.config;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What caps a file, and with an interval, what starts a batch. */
public record FlushConfig(long count, long size, @Nullable Duration interval) implements Serializable {}
