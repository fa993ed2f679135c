package dev.lakeward.ingest.state;

import java.lang.management.ManagementFactory;
import java.time.Instant;
import org.apache.commons.lang3.StringUtils;

/**
 * The process that runs a job. On its own machine, its death shows at once.
 *
 * @param boot when the machine's first process started, which tells apart containers that share a host name; 0 if that is hidden
 */
public record JobProcess(String host, long boot, long pid) {
    public static final JobProcess CURRENT = new JobProcess(
            StringUtils.substringAfter(ManagementFactory.getRuntimeMXBean().getName(), "@"),
            ProcessHandle.of(1)
                    .flatMap(first -> first.info().startInstant())
                    .map(Instant::toEpochMilli)
                    .orElse(0L),
            ProcessHandle.current().pid());

    /** The name of an instance. In Kubernetes the host is the pod. */
    public String name() {
        return host + ":" + pid;
    }

    /** False if the process is on another machine, where only its heartbeat tells. */
    boolean hasDied() {
        return boot != 0
                && boot == CURRENT.boot
                && host.equals(CURRENT.host)
                && ProcessHandle.of(pid).isEmpty();
    }

    @Override
    public String toString() {
        return "process " + pid + " on " + host;
    }
}
