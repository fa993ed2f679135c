package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.SourceDatabase;
import dev.lakeward.testkit.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import org.apache.commons.lang3.RandomStringUtils;
import org.apache.commons.lang3.StringUtils;

/** The tables of a real database, with writers that change their rows side by side, and a series of changes to the tables themselves. */
final class LiveShop implements AutoCloseable {
    /** The table whose primary key gains a column, which a lake table cannot follow. */
    static final String REKEYED = "rekeyed";

    /** The table that gets one row, after all other changes. */
    static final String END = "done";

    private static final int WRITERS = 3;
    private static final int SHARDS = 4;
    private static final int IDS = 150;

    /**
     * What a lake table must hold.
     *
     * @param sources the database's tables whose rows it has
     */
    record Mirror(String table, String key, String columns, List<String> sources) {}

    private final SourceDatabase database;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(WRITERS);
    private final List<Future<?>> writers = new ArrayList<>();
    private final AtomicInteger transactions = new AtomicInteger();

    /** Writers wait during a change of a table, as they would for the database's own lock, and then see its new columns. */
    private final ReadWriteLock definitions = new ReentrantReadWriteLock(true);

    private String itemColumn = "bin";
    private long mostUnits = 1000;
    private int tenants = 1;

    LiveShop(SourceDatabase database) {
        this.database = database;
        database.execute(
                "CREATE TABLE shop.accounts (id int PRIMARY KEY, region varchar(8), balance decimal(12,2) NOT NULL, tier varchar(8) DEFAULT 'basic', seen "
                        + database.dateTimeType() + ")",
                "CREATE TABLE shop.articles (id int PRIMARY KEY, views int NOT NULL, body text)",
                "CREATE TABLE shop.items (id int, store varchar(8), units int, bin varchar(16), PRIMARY KEY (store, id))",
                "CREATE TABLE shop.rekeyed (id int PRIMARY KEY, tenant int NOT NULL, amount int)",
                "CREATE TABLE shop.done (id int PRIMARY KEY)");
        shards().forEach(shard -> database.execute(
                "CREATE TABLE shop." + shard + " (id int PRIMARY KEY, shard int NOT NULL, amount int)"));
        // The writers never reach this id, so its rows show what an alteration does to rows that get no later event.
        database.execute(
                "INSERT INTO shop.items VALUES (1000, 'a', 1, 'old')", "INSERT INTO shop.rekeyed VALUES (1000, 0, 1)");
        IntStream.range(0, SHARDS)
                .forEach(shard ->
                        database.execute("INSERT INTO shop.orders_%d VALUES (1000, %d, 1)".formatted(shard, shard)));
    }

    /** The connector's settings that send the shards, whose ids overlap, to the one topic of {@code orders}. */
    static Map<String, String> routing() {
        return Map.of(
                "transforms", "shards",
                "transforms.shards.type", "io.debezium.transforms.ToLogicalTopicRouter",
                "transforms.shards.topic.regex", "(.*\\.orders)_\\d+",
                "transforms.shards.topic.replacement", "$1");
    }

    static List<Mirror> mirrors() {
        return List.of(
                new Mirror("accounts", "id", "id, region, balance, tier, seen", List.of("accounts")),
                new Mirror("articles", "id", "id, views, md5(body)", List.of("articles")),
                new Mirror("items", "id, store", "id, store, units, grade, bin", List.of("items")),
                new Mirror("orders", "id, shard", "id, shard, amount", shards()),
                new Mirror(REKEYED, "id, tenant", "id, tenant, amount", List.of(REKEYED)),
                new Mirror(END, "id", "id", List.of(END)));
    }

    List<String> rows(Mirror mirror) {
        return mirror.sources().stream()
                .flatMap(source -> database.rows("SELECT " + mirror.columns() + " FROM shop." + source).stream())
                .toList();
    }

    /** The changes to the tables themselves, in the order in which they must be made. */
    List<Runnable> alterations() {
        return List.of(
                () -> alter(
                        () -> itemColumn = "grade",
                        "ALTER TABLE shop.items ADD COLUMN grade varchar(16) DEFAULT 'new'"),
                () -> alter(
                        () -> mostUnits = 1L << 40,
                        "ALTER TABLE shop.items " + database.changeType("units", "bigint"),
                        "ALTER TABLE shop.items DROP COLUMN bin"),
                () -> database.execute("TRUNCATE TABLE shop.orders_1"),
                () -> alter(
                        () -> tenants = 3,
                        "ALTER TABLE shop.rekeyed " + database.dropPrimaryKey(REKEYED)
                                + ", ADD PRIMARY KEY (tenant, id)"),
                () -> alter(() -> itemColumn = "bin", "ALTER TABLE shop.items ADD COLUMN bin varchar(16)"));
    }

    /** The seed fixes each writer's statements, but not how they interleave. */
    void startWriters(long seed) {
        for (int writer = 0; writer < WRITERS; writer++) {
            Random random = new Random(seed * WRITERS + writer);
            Connection connection = Unchecked.get(database::connect);
            writers.add(threads.scheduleWithFixedDelay(
                    () -> Unchecked.run(() -> transact(connection, random)), 0, 100, TimeUnit.MILLISECONDS));
        }
    }

    void awaitTransactions(int more) {
        int wanted = transactions.get() + more;
        Unchecked.until("the writers go on", () -> {
            for (Future<?> writer : writers) {
                if (writer.isDone()) {
                    writer.get();
                }
            }
            return transactions.get() >= wanted;
        });
    }

    /** Stops the writers, writes the row of {@link #END}, and returns how many transactions they committed. */
    int finish() {
        close();
        database.execute("INSERT INTO shop.done VALUES (1)");
        return transactions.get();
    }

    @Override
    public void close() {
        threads.shutdown();
        assertThat(Unchecked.get(() -> threads.awaitTermination(1, TimeUnit.MINUTES)))
                .isTrue();
    }

    private void alter(Runnable tellWriters, String... statements) {
        definitions.writeLock().lock();
        try {
            database.execute(statements);
            tellWriters.run();
        } finally {
            definitions.writeLock().unlock();
        }
    }

    private void transact(Connection connection, Random random) throws SQLException {
        connection.setAutoCommit(false);
        definitions.readLock().lock();
        try (Statement statement = connection.createStatement()) {
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                statement.execute(change(random));
            }
            if (random.nextInt(10) == 0) {
                connection.rollback();
            } else {
                connection.commit();
                transactions.incrementAndGet();
            }
        } catch (SQLException e) {
            // The classes 23 and 40 are duplicate keys and deadlocks, which random writers must meet.
            if (!StringUtils.startsWithAny(e.getSQLState(), "23", "40")) {
                throw e;
            }
            connection.rollback();
        } finally {
            definitions.readLock().unlock();
        }
    }

    private String change(Random random) {
        int id = random.nextInt(IDS);
        int number = random.nextInt(1000);
        String near = " WHERE id BETWEEN " + id + " AND " + (id + 2);
        String newKey = "id = " + random.nextInt(IDS) + " WHERE id = " + id;
        return switch (random.nextInt(6)) {
            case 0 -> {
                String region = oneOf(random, "'north'", "'south'", "NULL");
                String values = "(%d, %s, %d.05, %s, '2025-03-01 10:00:%02d')"
                        .formatted(id, region, number, oneOf(random, "DEFAULT", "NULL", "'gold'"), number % 60);
                yield changeOf(
                        random,
                        "accounts",
                        values,
                        id,
                        "region = " + region + near,
                        "balance = balance - 0.10" + near,
                        newKey);
            }
            case 1 -> {
                // Random letters do not compress, so PostgreSQL stores them outside the row and leaves them out of
                // later updates.
                String body = RandomStringUtils.random(6000, 0, 0, true, true, null, random);
                yield changeOf(random, "articles", "(%d, 0, '%s')".formatted(id, body), id, "views = views + 1" + near);
            }
            case 2 -> {
                String values = "(%d, %s, %d, 'v%d')"
                        .formatted(id, oneOf(random, "'a'", "'b'"), random.nextLong(mostUnits), number);
                yield changeOf(
                        random,
                        "items",
                        "(id, store, units, " + itemColumn + ") VALUES " + values,
                        id,
                        itemColumn + " = 'u" + number + "'" + near,
                        newKey);
            }
            case 3 ->
                changeOf(
                        random,
                        REKEYED,
                        "(%d, %d, 0)".formatted(id, random.nextInt(tenants)),
                        id,
                        "amount = " + number + near);
            default -> {
                int shard = random.nextInt(SHARDS);
                yield changeOf(
                        random,
                        "orders_" + shard,
                        "(%d, %d, 0)".formatted(id % 50, shard),
                        id,
                        "amount = " + number + near);
            }
        };
    }

    /** An insert of the values, one of the updates, or a delete of the id. */
    private static String changeOf(Random random, String table, String values, int id, String... updates) {
        String insert = "INSERT INTO shop." + table + (values.contains(" VALUES ") ? " " : " VALUES ") + values;
        return oneOf(
                random,
                insert,
                insert,
                "UPDATE shop." + table + " SET " + oneOf(random, updates),
                "DELETE FROM shop." + table + " WHERE id = " + id);
    }

    private static String oneOf(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static List<String> shards() {
        return IntStream.range(0, SHARDS).mapToObj(shard -> "orders_" + shard).toList();
    }
}
