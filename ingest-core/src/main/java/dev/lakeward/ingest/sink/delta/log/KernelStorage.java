package dev.lakeward.ingest.sink.delta.log;

import dev.lakeward.ingest.storage.Storage;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Gives Kernel the job's storage, so that a commit is Lakeward's create-once write on every store. */
final class KernelStorage implements FileIO {
    private final Storage storage;
    private final @Nullable List<FileStatus> listing;

    /** Kernel closes a checkpoint's file after a failure too. So it is kept here until Kernel writes the pointer that follows a whole one. */
    private final Map<String, byte[]> unfinished = new HashMap<>();

    private KernelStorage(Storage storage, @Nullable List<FileStatus> listing) {
        this.storage = storage;
        this.listing = listing;
    }

    static Engine engine(Storage storage) {
        return DefaultEngine.create(new KernelStorage(storage, null));
    }

    /** An engine to which the log seems to have only these files. A real listing costs more as the log grows. */
    static Engine engineSeeing(Storage storage, List<FileStatus> log) {
        return DefaultEngine.create(new KernelStorage(storage, log));
    }

    static List<FileStatus> list(Storage storage, Path folder) {
        return storage.list(folder).stream()
                .filter(org.apache.hadoop.fs.FileStatus::isFile)
                .map(file -> describe(new Path(folder, file.getPath().getName()), file))
                .sorted(Comparator.comparing(FileStatus::getPath))
                .toList();
    }

    static Optional<FileStatus> status(Storage storage, Path path) {
        return storage.status(path).map(file -> describe(path, file));
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) {
        Path first = new Path(path);
        List<FileStatus> all = listing != null ? listing : list(storage, first.getParent());
        return Utils.toCloseableIterator(all.stream()
                .filter(file ->
                        StringUtils.substringAfterLast(file.getPath(), "/").compareTo(first.getName()) >= 0)
                .iterator());
    }

    @Override
    public FileStatus getFileStatus(String path) throws IOException {
        byte[] held = unfinished.get(path);
        if (held != null) {
            return FileStatus.of(path, held.length, 0);
        }
        return status(storage, new Path(path)).orElseThrow(() -> new FileNotFoundException(path));
    }

    @Override
    public String resolvePath(String path) {
        return path;
    }

    @Override
    public boolean mkdirs(String path) {
        storage.createFolder(new Path(path));
        return true;
    }

    @Override
    public InputFile newInputFile(String path, long size) {
        return new InputFile() {
            @Override
            public long length() throws IOException {
                return size > 0 ? size : getFileStatus(path).getSize();
            }

            @Override
            public String path() {
                return path;
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                Path file = new Path(path);
                return new Input(storage.fileSystem(file).open(file));
            }
        };
    }

    @Override
    public OutputFile newOutputFile(String path) {
        return new OutputFile() {
            @Override
            public String path() {
                return path;
            }

            @Override
            public PositionOutputStream create(boolean atomically) {
                return new Output(bytes -> unfinished.put(path, bytes));
            }

            @Override
            public void writeAtomically(CloseableIterator<String> lines, boolean overwrite) throws IOException {
                String text = String.join("\n", lines.toInMemoryList()) + "\n";
                unfinished.forEach((checkpoint, bytes) -> storage.createOnce(new Path(checkpoint), bytes));
                unfinished.clear();
                Path file = new Path(path);
                if (overwrite) {
                    // On a local disk, Spark leaves a checksum that the new content would fail.
                    storage.delete(new Path(file.getParent(), "." + file.getName() + ".crc"));
                    storage.replace(file, text);
                } else if (!storage.createOnce(file, text)) {
                    throw new FileAlreadyExistsException(path);
                }
            }
        };
    }

    @Override
    public boolean delete(String path) {
        storage.delete(new Path(path));
        return true;
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public void copyFileAtomically(String from, String to, boolean overwrite) {
        throw new UnsupportedOperationException("only a catalog's commits are copied, and such tables are refused");
    }

    private static FileStatus describe(Path path, org.apache.hadoop.fs.FileStatus file) {
        return FileStatus.of(path.toString(), file.getLen(), file.getModificationTime());
    }

    private static final class Input extends SeekableInputStream {
        private final FSDataInputStream in;

        Input(FSDataInputStream in) {
            this.in = in;
        }

        @Override
        public long getPos() throws IOException {
            return in.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
            in.seek(position);
        }

        @Override
        public void readFully(byte[] bytes, int from, int length) throws IOException {
            in.readFully(bytes, from, length);
        }

        @Override
        public int read() throws IOException {
            return in.read();
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            return in.read(bytes, from, length);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }

    private static final class Output extends PositionOutputStream {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private final Consumer<byte[]> onClose;

        Output(Consumer<byte[]> onClose) {
            this.onClose = onClose;
        }

        @Override
        public long getPos() {
            return bytes.size();
        }

        @Override
        public void write(int value) {
            bytes.write(value);
        }

        @Override
        public void write(byte[] more, int from, int length) {
            bytes.write(more, from, length);
        }

        @Override
        public void close() {
            onClose.accept(bytes.toByteArray());
        }
    }
}
