package dev.lakeward.ingest.sink.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lakeward.ingest.position.Life;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** {@link Life} as version 4 of the position stores it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record StoredLife(
        @Nullable StoredLoad load,
        @Nullable StoredPurge purge,
        @Nullable StoredExpiry expiry,
        long rebuiltAt) {
    record StoredLoad(
            SortedMap<Integer, Long> takeover,
            Map<String, String> split,
            int parts,
            int loadedParts,
            long rows,
            long checksum) {
        static StoredLoad of(Life.Load load) {
            return new StoredLoad(
                    load.takeover(), load.split(), load.parts(), load.loadedParts(), load.rows(), load.checksum());
        }
    }

    record StoredPurge(String file, long began, boolean finished) {}

    record StoredExpiry(String column, long before) {}

    static @Nullable StoredLife of(Life life) {
        if (life.equals(Life.NONE)) {
            return null;
        }
        Life.Purge purge = life.purge();
        Life.Expiry expiry = life.expiry();
        return new StoredLife(
                life.load() == null ? null : StoredLoad.of(life.load()),
                purge == null ? null : new StoredPurge(purge.file(), purge.began(), purge.isFinished()),
                expiry == null ? null : new StoredExpiry(expiry.column(), expiry.before()),
                life.rebuiltAt());
    }

    Life restore() {
        return new Life(
                load == null
                        ? null
                        : new Life.Load(
                                load.takeover, load.split, load.parts, load.loadedParts, load.rows, load.checksum),
                purge == null ? null : new Life.Purge(purge.file, purge.began, purge.finished),
                expiry == null ? null : new Life.Expiry(expiry.column, expiry.before),
                rebuiltAt);
    }
}
