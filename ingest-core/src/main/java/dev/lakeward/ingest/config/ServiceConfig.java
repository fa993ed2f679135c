package dev.lakeward.ingest.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a job runs as a service.
 *
 * @param group null unless it shares its tables with other instances
 * @param http null unless it serves probes, metrics and its page
 */
public record ServiceConfig(@Nullable Group group, @Nullable Http http) {
    public static final ServiceConfig NONE = new ServiceConfig(null, null);

    /**
     * The Kafka group through which instances share tables.
     *
     * @param timeout how long an instance may be silent before it loses its tables
     */
    public record Group(String name, Duration timeout, KafkaConfig kafka) {}

    /**
     * Where the job listens.
     *
     * @param port 0 for any that is free
     */
    public record Http(String host, int port) {}
}
