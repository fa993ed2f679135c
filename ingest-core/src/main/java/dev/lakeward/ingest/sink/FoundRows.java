package dev.lakeward.ingest.sink;

import java.io.Serializable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Some live rows of one file.
 *
 * @param liveRows how many live rows the file has in all
 */
public record FoundRows(RowFiles.FileRef file, Roaring64NavigableMap positions, long liveRows) implements Serializable {
    /** Stands for a file of which no row is picked. */
    public static FoundRows noneOf(RowFiles.FileRef file) {
        return new FoundRows(file, new Roaring64NavigableMap(), file.rows() - file.deletedRows());
    }

    /** Stands for a file that loses all its rows, which need not be read for that. */
    public static FoundRows allOf(RowFiles.FileRef file, long liveRows) {
        Roaring64NavigableMap positions = new Roaring64NavigableMap();
        if (liveRows > 0) {
            positions.addRange(0, liveRows);
        }
        return new FoundRows(file, positions, liveRows);
    }

    public boolean isWholeFile() {
        return positions.getLongCardinality() == liveRows;
    }
}
