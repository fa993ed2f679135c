package dev.lakeward.ingest.decode.avro;

import dev.lakeward.ingest.decode.common.Limits;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.util.Words;
import java.util.Arrays;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads Avro's binary encoding, and checks every length and count before it allocates memory for it. */
public final class AvroInput {
    private final byte[] bytes;
    private int position;
    private long elements;

    public AvroInput(byte[] bytes, int from) {
        this.bytes = bytes;
        this.position = from;
    }

    public int position() {
        return position;
    }

    long readLong() {
        long zigzag = 0;
        int at = position;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            if (at == bytes.length) {
                throw lacks(1, 0);
            }
            byte next = bytes[at++];
            zigzag |= (long) (next & 0x7f) << shift;
            if (next >= 0 && (shift < 63 || next <= 1)) {
                position = at;
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw new BadValue("a number has too many bytes");
    }

    public int readInt() {
        long value = readLong();
        if (value != (int) value) {
            throw new BadValue(BadValue.quote(value) + " is not an int");
        }
        return (int) value;
    }

    /** Reads the index of a union's branch or of an enum's symbol. */
    public int readChoice(int choices) {
        long choice = readLong();
        if (choice < 0 || choice >= choices) {
            throw new BadValue("it picks choice " + choice + " of " + choices);
        }
        return (int) choice;
    }

    boolean readBoolean() {
        byte value = bytes[take(1)];
        if (value != 0 && value != 1) {
            throw new BadValue("the byte " + value + " is not a boolean");
        }
        return value == 1;
    }

    float readFloat() {
        return Float.intBitsToFloat((int) Words.INTS.get(bytes, take(Float.BYTES)));
    }

    double readDouble() {
        return Double.longBitsToDouble((long) Words.LONGS.get(bytes, take(Double.BYTES)));
    }

    byte[] readFixed(long length) {
        return Arrays.copyOfRange(bytes, take(length), position);
    }

    byte[] readBytes() {
        return readFixed(readLong());
    }

    UTF8String readString() {
        int from = take(readLong());
        return Primitives.utf8(bytes, from, position - from);
    }

    /** Reads how many elements the next block of an array or a map has. The last block has none. */
    long readBlock() {
        long count = readLong();
        if (count < 0) {
            count = -count;
            readLong();
        }
        if (count < 0 || count > Limits.ELEMENTS - elements) {
            throw new BadValue("it claims more than the limit of " + Limits.ELEMENTS + " elements");
        }
        elements += count;
        return count;
    }

    /** Counts a record's fields against the limit on elements, because nested records may take no bytes at all. */
    void countFields(int fields) {
        elements += fields;
        if (elements > Limits.ELEMENTS) {
            throw new BadValue("it has more than the limit of " + Limits.ELEMENTS + " elements");
        }
    }

    void requireEnd() {
        if (position != bytes.length) {
            throw new BadValue((bytes.length - position)
                    + " bytes are left after the last field, so this is not the record's schema");
        }
    }

    private int take(long length) {
        if (length < 0 || length > bytes.length - position) {
            throw lacks(length, bytes.length - position);
        }
        int from = position;
        position += (int) length;
        return from;
    }

    private static BadValue lacks(long needed, int left) {
        return new BadValue("it needs " + needed + " more bytes, and the record has " + left);
    }
}
