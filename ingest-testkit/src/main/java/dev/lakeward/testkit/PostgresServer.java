package dev.lakeward.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** PostgreSQL 17 from conda-forge, with logical decoding and the default replica identity. */
public final class PostgresServer extends SourceDatabase {
    private final int port;
    private final Path data;
    private final Child server;

    public PostgresServer(Path logs) {
        this(logs, Ports.free(), null);
    }

    /** @param primary null unless this is its standby */
    private PostgresServer(Path logs, int port, @Nullable PostgresServer primary) {
        super("org.postgresql.Driver", "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres");
        this.port = port;
        Path bin = Programs.conda("postgresql=17").resolve("bin");
        // The data is outside the test's folder, which only its owner may enter.
        data = Unchecked.get(() -> Files.createTempDirectory("postgres"));
        if (isRoot()) {
            Unchecked.run(() -> Files.setOwner(
                    data, data.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody")));
        }
        if (primary == null) {
            start(logs, bin.resolve("initdb"), "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync")
                    .succeed();
        } else {
            start(
                            logs,
                            bin.resolve("pg_basebackup"),
                            "--host=127.0.0.1 --port=" + primary.port
                                    + " --username=postgres --checkpoint=fast --write-recovery-conf")
                    .succeed();
        }
        server = start(
                logs,
                bin.resolve("postgres"),
                "--port=" + port
                        + " --listen_addresses=127.0.0.1 --unix_socket_directories= --wal_level=logical --fsync=off --deadlock_timeout=100");
        awaitStart(server);
        if (primary == null) {
            execute("CREATE SCHEMA " + SCHEMA);
        }
    }

    /** Starts a read-only replica, which has all that this server has now. */
    public PostgresServer standby(Path logs) {
        return new PostgresServer(logs, Ports.free(), this);
    }

    @Override
    public Map<String, String> connectorSettings(String topicPrefix, Broker broker) {
        return Map.of(
                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                "topic.prefix", topicPrefix,
                "database.hostname", "127.0.0.1",
                "database.port", Integer.toString(port),
                "database.user", "postgres",
                "database.dbname", "postgres",
                "schema.include.list", SCHEMA,
                "plugin.name", "pgoutput");
    }

    @Override
    public String dateTimeType() {
        return "timestamp";
    }

    @Override
    public String changeType(String column, String type) {
        return "ALTER COLUMN " + column + " TYPE " + type;
    }

    @Override
    public String dropPrimaryKey(String table) {
        return "DROP CONSTRAINT " + table + "_pkey";
    }

    @Override
    public void close() {
        server.close();
        FileUtils.deleteQuietly(data.toFile());
    }

    /** PostgreSQL does not run as root, so root runs it as {@code nobody}. */
    private Child start(Path logs, Path program, String options) {
        List<String> command = new ArrayList<>();
        if (isRoot()) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        command.addAll(List.of("env", "--chdir=" + data, program.toString(), "-D", data.toString()));
        command.addAll(List.of(options.split(" ")));
        return Child.start(logs, Map.of(), command);
    }

    private static boolean isRoot() {
        return "root".equals(System.getProperty("user.name"));
    }
}
