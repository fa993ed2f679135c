package dev.lakeward.ingest.table;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.util.Log;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.ObjectUtils;

/** What an open table does between its batches: retention, and its format's upkeep. A failure costs no data, so it is only told. */
public final class Chores {
    private final TableWriter writer;
    private final TableName name;
    private final Optional<Retention> retention;

    Chores(TableWriter writer, TableConfig config) {
        this.writer = writer;
        this.name = config.name();
        this.retention = Optional.ofNullable(config.life().retention()).map(Retention::new);
    }

    /** Takes one step, and returns whether there is more to do. */
    public boolean step() {
        retention.ifPresent(old -> orWarn(() -> {
            old.step(writer);
            return false;
        }));
        return orWarn(writer.table().sink().upkeep()::step);
    }

    /** When there will be work even if nothing is committed until then. */
    public Instant nextStep() {
        return ObjectUtils.min(
                writer.table().sink().upkeep().nextStep().orElse(Instant.MAX),
                retention.map(Retention::nextLook).orElse(Instant.MAX));
    }

    private boolean orWarn(BooleanSupplier step) {
        try {
            writer.table().session().sparkContext().setLocalProperty("spark.scheduler.pool", name.toString());
            return step.getAsBoolean();
        } catch (Upkeep.Unfinished e) {
            throw e;
        } catch (Exception e) {
            Log.trace(name, e);
            Log.warn(
                    name,
                    "maintenance failed, and is tried again after the next commit: "
                            + Failure.of(e).getMessage());
            return false;
        }
    }
}
