package dev.lakeward.ingest.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.compat.S3Move;
import dev.lakeward.ingest.error.Failure;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.util.VersionInfo;

/** Files on any Hadoop file system. Every I/O error becomes an outage that names the path. */
public final class Storage {
    @FunctionalInterface
    private interface Operation<T> {
        T on(FileSystem files) throws IOException;
    }

    private static final Charset FILE_NAME_CHARSET = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

    private static final int MOST_READS = 3;

    private final Configuration conf;
    private final FileSystem local;

    public Storage(Configuration conf) {
        this.conf = conf;
        this.local = new PlainLocalFileSystem(conf);
    }

    public Configuration conf() {
        return conf;
    }

    public Path qualify(String path) {
        Path plain = new Path(path);
        return run("reach", plain, files -> files.makeQualified(plain));
    }

    public boolean exists(Path path) {
        return status(path).isPresent();
    }

    /** Those of the paths that exist. */
    public Set<Path> existing(Collection<Path> paths) {
        Set<Path> found = ConcurrentHashMap.newKeySet();
        ParallelCalls.forEach(paths, path -> {
            if (exists(path)) {
                found.add(path);
            }
        });
        return found;
    }

    public Optional<FileStatus> status(Path path) {
        return run("look at", path, files -> {
            try {
                return Optional.of(files.getFileStatus(path));
            } catch (FileNotFoundException e) {
                return Optional.empty();
            }
        });
    }

    /** Lists a folder. A folder that does not exist counts as empty. */
    public List<FileStatus> list(Path folder) {
        return run("list", folder, files -> {
            try {
                return List.of(files.listStatus(folder));
            } catch (FileNotFoundException e) {
                return List.of();
            }
        });
    }

    /** Reads a small file. One that is replaced between its opening and its reading, which S3 and Azure refuse, is opened again. */
    public Optional<byte[]> read(Path path) {
        return run("read", path, files -> {
            for (int attempt = 1; ; attempt++) {
                boolean wasOpened = false;
                try (InputStream in = files.open(path)) {
                    wasOpened = true;
                    return Optional.of(in.readAllBytes());
                } catch (IOException e) {
                    if (!wasOpened && e instanceof FileNotFoundException) {
                        return Optional.empty();
                    }
                    if (!wasOpened || attempt == MOST_READS) {
                        throw e;
                    }
                }
            }
        });
    }

    /** Reads a file that {@link #replace} writes. The text may be a part of a first version, whose writer has yet to finish. */
    public Optional<String> readReplaced(Path path) {
        return readText(path)
                .or(() -> WholeFile.standIn(fileSystem(path), path)
                        .flatMap(draft -> readText(draft).or(() -> readText(path))));
    }

    /** The files of a folder that {@link #replace} writes, with those that it is replacing now. */
    public List<Path> listReplaced(Path folder) {
        return list(folder).stream()
                .map(file -> new Path(folder, WholeFile.finalName(file.getPath())))
                .distinct()
                .toList();
    }

    /** Deletes a file that {@link #replace} wrote. */
    public void deleteReplaced(Path path) {
        WholeFile.standIn(fileSystem(path), path).ifPresent(this::delete);
        delete(path);
    }

    public Optional<String> readText(Path path) {
        return read(path).map(bytes -> new String(bytes, UTF_8));
    }

    /** Reads a file that a user wrote, without its byte order mark. Replacing a stray byte would change a name or a literal. */
    public Optional<String> readUsersText(Path path) {
        return read(path).map(bytes -> {
            try {
                return StringUtils.removeStart(
                        UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString(), "\uFEFF");
            } catch (CharacterCodingException e) {
                throw Failure.fault("the file " + path + " is not UTF-8 text; save it as UTF-8");
            }
        });
    }

    public FSDataOutputStream create(Path path) {
        return run("create", path, files -> files.create(path, true));
    }

    public void touch(Path path) {
        run("create", path, files -> {
            files.create(path, true).close();
            return true;
        });
    }

    public void createFolder(Path path) {
        run("create", path, files -> require(files.mkdirs(path)));
    }

    /** Makes a file appear whole, unless it is there already. Of any number of callers, one gets {@code true}. */
    public boolean createOnce(Path path, String content) {
        return createOnce(path, content.getBytes(UTF_8));
    }

    public boolean createOnce(Path path, byte[] content) {
        return run("create", path, files -> ExclusiveFile.create(files, path, content));
    }

    /**
     * Whether {@link #createOnce} keeps its word in this folder even when two callers race.
     *
     * @param mayWrite whether the store may be put to the test. If not, its kind alone answers.
     */
    public boolean createsOnlyOnce(Path folder, boolean mayWrite) {
        return run(
                "write in",
                folder,
                files -> ExclusiveFile.canCreateOnce(files)
                        && (!mayWrite || ExclusiveFile.honoursCondition(files, folder)));
    }

    /** Writes a small file in place of its last version, so that a reader gets one or the other whole. */
    public void replace(Path path, String content) {
        run("write", path, files -> WholeFile.replace(files, path, content.getBytes(UTF_8)));
    }

    /** Makes files and their names outlast a power cut. Only local disk needs this; other stores do it when a file is closed. */
    public void sync(Collection<Path> paths) {
        Stream.concat(paths.stream(), paths.stream().map(Path::getParent).distinct())
                .forEach(path -> run("sync", path, files -> LocalDisk.sync(files, path)));
    }

    /** Moves a file to a name that is free, also between file systems or encryption zones, without showing a part of it there. */
    public void move(Path from, Path to) {
        run("move " + from + " to", to, files -> {
            // S3 has no folders, and S3A would spend several requests on pretending to make one.
            if (!isS3a(files)) {
                files.mkdirs(to.getParent());
            }
            FileSystem source = fileSystem(from);
            if (source.getUri().equals(files.getUri())
                    && ((movesDirectly(files) && S3Move.move(files, from, to)) || renameWithinZone(files, from, to))) {
                return true;
            }
            Path hidden = new Path(to.getParent(), "." + to.getName() + ".copying");
            require(FileUtil.copy(source, from, files, hidden, false, true, conf) && files.rename(hidden, to));
            return source.delete(from, false);
        });
    }

    public void delete(Path path) {
        run("delete", path, files -> files.delete(path, true));
    }

    /** Returns whether the folder is gone. */
    public boolean deleteIfEmpty(Path folder) {
        return list(folder).isEmpty() && run("delete", folder, files -> files.delete(folder, false));
    }

    public FileSystem fileSystem(Path path) {
        try {
            String scheme = requireNonNullElse(
                    path.toUri().getScheme(), FileSystem.getDefaultUri(conf).getScheme());
            if (!scheme.equals("file")) {
                return path.getFileSystem(conf);
            }
        } catch (UnsupportedFileSystemException e) {
            boolean isS3 = "s3".equals(path.toUri().getScheme());
            throw Failure.fault(
                    "cannot open " + path + (isS3 ? "; write s3a:// in place of s3://" : "; check the URI's scheme"),
                    e);
        } catch (IOException e) {
            throw Failure.outage("cannot reach " + path, e);
        } catch (RuntimeException | NoClassDefFoundError e) {
            throw Failure.fault(
                    "cannot open " + path + "; check the URI, and that its file system's jars are on the class path",
                    e);
        }
        // Java writes ? for each character that the locale cannot encode, which would merge folders whose names differ.
        if (!FILE_NAME_CHARSET.newEncoder().canEncode(path.toString())) {
            throw Failure.fault("this JVM's locale cannot spell " + path + "; start it with LC_ALL=C.UTF-8");
        }
        return local;
    }

    /** Returns false if the file must be copied, because HDFS renames nothing into or out of an encryption zone. */
    private static boolean renameWithinZone(FileSystem files, Path from, Path to) throws IOException {
        try {
            return require(files.rename(from, to));
        } catch (IOException e) {
            boolean mayCrossZones = files.exists(from)
                    && !files.exists(to)
                    && (files.getFileStatus(from).isEncrypted()
                            || files.getFileStatus(to.getParent()).isEncrypted());
            if (mayCrossZones) {
                return false;
            }
            throw e;
        }
    }

    static boolean isS3a(FileSystem files) {
        return files.getClass().getName().equals("org.apache.hadoop.fs.s3a.S3AFileSystem");
    }

    static boolean require(boolean done) throws IOException {
        if (!done) {
            throw new IOException("the file system refused");
        }
        return true;
    }

    private <T> T run(String verb, Path path, Operation<T> operation) {
        try {
            T result = operation.on(fileSystem(path));
            FinishedCalls.count();
            return result;
        } catch (IOException e) {
            throw Failure.outage("cannot " + verb + " " + path, e);
        }
    }

    /** {@link S3Move} is written for the S3A of Spark 3.5, and for stores that can delete several objects at once. */
    private static boolean movesDirectly(FileSystem files) {
        return isS3a(files)
                && VersionInfo.getVersion().equals("3.3.4")
                && files.getConf().getBoolean("fs.s3a.multiobjectdelete.enable", true);
    }
}
