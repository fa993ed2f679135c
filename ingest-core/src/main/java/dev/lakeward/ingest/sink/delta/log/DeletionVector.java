package dev.lakeward.ingest.sink.delta.log;

import dev.lakeward.ingest.storage.Storage;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Where the positions of a file's deleted rows are. The names are those of Delta's protocol. */
public record DeletionVector(
        String storageType, String pathOrInlineDv, @Nullable Integer offset, int sizeInBytes, long cardinality)
        implements Serializable {
    /** The protocol fixes the name of a vector's file, so only its folder can tell that it is Lakeward's. */
    private static final String FOLDER = "lakeward-deletes";

    private static final int FILE_VERSION = 1;
    private static final int PORTABLE_BITMAP = 1_681_511_377;

    /** Writes a file with one vector, so that the file can go when the vector does. */
    public static DeletionVector write(Storage storage, Path table, UUID name, Roaring64NavigableMap positions)
            throws IOException {
        positions.runOptimize();
        ByteArrayOutputStream bitmap = new ByteArrayOutputStream();
        DataOutputStream data = new DataOutputStream(bitmap);
        data.writeInt(Integer.reverseBytes(PORTABLE_BITMAP));
        positions.serializePortable(data);
        CRC32 checksum = new CRC32();
        checksum.update(bitmap.toByteArray());

        DeletionVector vector = new DeletionVector(
                DeletionVectorDescriptor.UUID_DV_MARKER,
                FOLDER + Base85Codec.encodeUUID(name),
                1,
                bitmap.size(),
                positions.getLongCardinality());
        Path file = vector.ownFile(table).orElseThrow();
        try (DataOutputStream out = storage.create(file)) {
            out.writeByte(FILE_VERSION);
            out.writeInt(bitmap.size());
            bitmap.writeTo(out);
            out.writeInt((int) checksum.getValue());
        }
        storage.sync(List.of(file));
        return vector;
    }

    public Roaring64NavigableMap read(Storage storage, Path table) {
        return Roaring64NavigableMap.bitmapOf(
                DeletionVectorUtils.loadNewDvAndBitmap(KernelStorage.engine(storage), table.toString(), descriptor())
                        ._2
                        .toArray());
    }

    /** Its file, if Lakeward wrote that in this table. */
    public Optional<Path> ownFile(Path table) {
        if (!storageType.equals(DeletionVectorDescriptor.UUID_DV_MARKER) || !pathOrInlineDv.startsWith(FOLDER)) {
            return Optional.empty();
        }
        return Optional.of(new Path(descriptor().getAbsolutePath(table.toString())));
    }

    private DeletionVectorDescriptor descriptor() {
        return new DeletionVectorDescriptor(
                storageType, pathOrInlineDv, Optional.ofNullable(offset), sizeInBytes, cardinality);
    }
}
