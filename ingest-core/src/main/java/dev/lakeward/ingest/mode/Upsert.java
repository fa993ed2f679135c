package dev.lakeward.ingest.mode;

import dev.lakeward.ingest.cache.CachedRows;
import dev.lakeward.ingest.sink.StoredRows;

/** Keeps the latest row of each key, and none of a key that was deleted. */
record Upsert() implements WriteMode {
    @Override
    public boolean followsKeys() {
        return true;
    }

    @Override
    public boolean passesNewKeysOn() {
        return true;
    }

    @Override
    public Applied apply(Changes changes, StoredRows stored, CachedRows cache) {
        return new Applied(changes.latestOfEachKey());
    }

    @Override
    public Proof proof() {
        return Proof.LATEST_OF_KEY;
    }

    @Override
    public Rewinding rewinding() {
        return Rewinding.KEEPS_ROWS;
    }
}
