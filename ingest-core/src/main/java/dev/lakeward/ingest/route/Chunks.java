package dev.lakeward.ingest.route;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.lakeward.ingest.compat.Shuffle;
import dev.lakeward.ingest.row.KafkaRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Packs records of one Kafka partition, with their destinations, into chunks of bytes. They last only as long as the job. */
final class Chunks {
    /** A record as it comes out of a chunk. */
    record Entry(KafkaRecord record, Destination destination) {}

    private static final int FIRST_SIZE = 4096;

    private final Output out = new Output(FIRST_SIZE, -1);

    /** Most records of a bucket have one destination, so a chunk tells it only where it changes. */
    private @Nullable Destination last;

    void add(KafkaRecord record, Destination destination) {
        out.writeBoolean(true);
        out.writeVarLong(record.offset(), true);
        out.writeLong(record.timestamp());
        write(record.key());
        write(record.value());
        out.writeVarInt(record.headers().size(), true);
        for (KafkaRecord.Header header : record.headers()) {
            out.writeString(header.key());
            write(header.value());
        }
        boolean hasChanged = !destination.equals(last);
        out.writeBoolean(hasChanged);
        if (hasChanged) {
            out.writeString(destination.value());
            out.writeBoolean(destination.changesAnyKey());
            out.writeString(destination.problem());
            last = destination;
        }
    }

    int size() {
        return out.position();
    }

    /** Returns the records that were added since the last call. A zero ends them. */
    byte[] take() {
        byte[] chunk = new byte[(size() / Shuffle.ALIGNMENT + 1) * Shuffle.ALIGNMENT];
        System.arraycopy(out.getBuffer(), 0, chunk, 0, size());
        out.clear();
        last = null;
        return chunk;
    }

    static List<Entry> read(byte[] chunk, int partition) {
        Input in = new Input(chunk);
        List<Entry> entries = new ArrayList<>();
        Destination destination = Destination.HOME;
        while (in.readBoolean()) {
            KafkaRecord record = new KafkaRecord(
                    partition, in.readVarLong(true), in.readLong(), readBytes(in), readBytes(in), readHeaders(in));
            if (in.readBoolean()) {
                destination = new Destination(in.readString(), in.readBoolean(), in.readString());
            }
            entries.add(new Entry(record, destination));
        }
        return entries;
    }

    private void write(byte @Nullable [] bytes) {
        out.writeVarInt(bytes == null ? 0 : bytes.length + 1, true);
        if (bytes != null) {
            out.writeBytes(bytes);
        }
    }

    private static byte @Nullable [] readBytes(Input in) {
        int length = in.readVarInt(true) - 1;
        return length < 0 ? null : in.readBytes(length);
    }

    private static List<KafkaRecord.Header> readHeaders(Input in) {
        int count = in.readVarInt(true);
        List<KafkaRecord.Header> headers = count == 0 ? List.of() : new ArrayList<>();
        for (int i = 0; i < count; i++) {
            headers.add(new KafkaRecord.Header(in.readString(), readBytes(in)));
        }
        return headers;
    }
}
