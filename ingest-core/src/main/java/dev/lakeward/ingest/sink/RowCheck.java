package dev.lakeward.ingest.sink;

import java.io.Serializable;

/** Throws BadValue for a row that the sink could not store as it is. It runs while the record is still at hand to be named. */
@FunctionalInterface
public interface RowCheck extends Serializable {
    void check(Object[] row);
}
