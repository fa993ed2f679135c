package dev.lakeward.ingest.sink.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.position.Life;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.MapUtils;
import org.jspecify.annotations.Nullable;

/** {@link Facts} as version 3 of the position stores them. Version 4 adds {@code life}. What is false or empty is left out. */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
record StoredFacts(
        boolean keepsEarlierDefaults,
        boolean hasOtherKafkaKeys,
        @Nullable List<String> fields,
        @Nullable List<String> otherFields,
        @Nullable Map<String, String> rules,
        @Nullable List<String> doubts,
        @Nullable StoredRouting routing,
        @Nullable StoredLife life) {
    record StoredRouting(String home, String settings, int routes, int mostRoutes) {
        static StoredRouting of(Facts.Routing routing) {
            return new StoredRouting(routing.home(), routing.settings(), routing.routes(), routing.mostRoutes());
        }

        Facts.Routing restore() {
            return new Facts.Routing(home, settings, routes, mostRoutes);
        }
    }

    static StoredFacts of(Facts facts) {
        return new StoredFacts(
                facts.keepsEarlierDefaults(),
                facts.hasOtherKafkaKeys(),
                facts.fields().current(),
                facts.fields().others(),
                new TreeMap<>(facts.fields().settled()),
                facts.doubts(),
                facts.routing() == null ? null : StoredRouting.of(facts.routing()),
                StoredLife.of(facts.life()));
    }

    Facts restore() {
        return new Facts(
                keepsEarlierDefaults,
                hasOtherKafkaKeys,
                new Facts.Fields(
                        ListUtils.emptyIfNull(fields), ListUtils.emptyIfNull(otherFields), MapUtils.emptyIfNull(rules)),
                ListUtils.emptyIfNull(doubts),
                routing == null ? null : routing.restore(),
                life == null ? Life.NONE : life.restore());
    }
}
