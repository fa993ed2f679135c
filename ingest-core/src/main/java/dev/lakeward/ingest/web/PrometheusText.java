package dev.lakeward.ingest.web;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.monitor.TableGauge;
import dev.lakeward.ingest.monitor.TableStats;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A job's metrics in Prometheus's text format. Each instance tells only of its own tables, so that a sum counts each once. */
final class PrometheusText {
    private final StringBuilder text = new StringBuilder();

    private PrometheusText() {}

    static String of(JobView job) {
        PrometheusText metrics = new PrometheusText();
        List<TableStats> tables = job.own();
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        metrics.add("tables", "Tables that this instance runs.", tables.size());
        metrics.add(
                "tables_configured",
                "Tables in this instance's configuration.",
                job.configured().size());
        metrics.add("instances", "Instances that share the tables.", job.instances());
        metrics.add(
                "ready", "Whether this instance is ready.", job.whyNotReady().isEmpty() ? 1 : 0);
        metrics.add(
                "threads",
                "Threads of the process.",
                ManagementFactory.getThreadMXBean().getThreadCount());
        metrics.add("heap_used_bytes", "Heap in use.", heap.getUsed());
        metrics.add("heap_max_bytes", "The limit of the heap.", heap.getMax());
        for (TableGauge gauge : TableGauge.values()) {
            String name = "lakeward_" + gauge.word() + (gauge.onlyGrows() ? "_total" : "");
            metrics.describe(name, gauge.help(), gauge.onlyGrows() ? "counter" : "gauge");
            tables.forEach(table -> metrics.text
                    .append(name)
                    .append("{table=\"")
                    .append(label(table.name()))
                    .append("\"} ")
                    .append(gauge.of(table))
                    .append('\n'));
        }
        return metrics.text.toString();
    }

    private void add(String word, String help, long value) {
        describe("lakeward_" + word, help, "gauge");
        text.append("lakeward_").append(word).append(' ').append(value).append('\n');
    }

    private void describe(String name, String help, String type) {
        text.append("# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n");
    }

    private static String label(TableName table) {
        return StringUtils.replaceEach(
                table.toString(), new String[] {"\\", "\"", "\n"}, new String[] {"\\\\", "\\\"", "\\n"});
    }
}
