package dev.lakeward.ingest.sink.file;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.parquet.bytes.BytesInput;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.Platform;

/** Numbers strings of bytes as they first come, and keeps them end to end, as a dictionary page has them. */
final class DistinctValues {
    private final long seed = ThreadLocalRandom.current().nextLong();
    private byte[] values = new byte[64];

    /** Where each value begins, and then where the last ends. */
    private int[] starts = new int[16];

    /** A hash table of ids, each plus one, at most half full. */
    private int[] slots = new int[32];

    private int size;

    int id(byte[] bytes, int from, int until) {
        int slot = slot(bytes, from, until);
        if (slots[slot] > 0) {
            return slots[slot] - 1;
        }
        int end = bytes() + until - from;
        values = end <= values.length ? values : Arrays.copyOf(values, Math.max(end, 2 * values.length));
        starts = size + 1 < starts.length ? starts : Arrays.copyOf(starts, 2 * starts.length);
        System.arraycopy(bytes, from, values, bytes(), until - from);
        starts[++size] = end;
        slots[slot] = size;
        if (2 * size > slots.length) {
            slots = new int[2 * slots.length];
            for (int id = 0; id < size; id++) {
                slots[slot(values, starts[id], starts[id + 1])] = id + 1;
            }
        }
        return size - 1;
    }

    int size() {
        return size;
    }

    int bytes() {
        return starts[size];
    }

    BytesInput first(int count) {
        return BytesInput.from(values, 0, starts[count]);
    }

    /** The slot that holds the value, or else the free one in which it belongs. */
    private int slot(byte[] bytes, int from, int until) {
        int slot = (int) XXH64.hashUnsafeBytes(bytes, (long) Platform.BYTE_ARRAY_OFFSET + from, until - from, seed);
        while (true) {
            slot &= slots.length - 1;
            int next = slots[slot];
            if (next == 0 || Arrays.equals(bytes, from, until, values, starts[next - 1], starts[next])) {
                return slot;
            }
            slot++;
        }
    }
}
