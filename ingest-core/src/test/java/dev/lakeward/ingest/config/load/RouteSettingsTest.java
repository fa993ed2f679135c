package dev.lakeward.ingest.config.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.config.TableName;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteSettingsTest {
    @TempDir
    private Path path;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        ingest.route.table=db.{value}                       | it needs ingest.route.by
        ingest.route.by=type;ingest.route.table=db.all      | with {value} in it
        ingest.route.by=type;ingest.route.table=../{value}  | with {value} in it
        ingest.route.by=header:                             | expected the name of a field
        ingest.route.by='type'                              | it reads no field
        ingest.route.by=lower(type                          | ingest.route.by
        ingest.route.by=email;ingest.columns.drop=email     | would show values of email
        ingest.route.by=user.mail;ingest.columns.keep=id    | would show values of user.mail
        ingest.route.by=after.email;ingest.source=debezium;ingest.columns.drop=email | would show values of email
            ingest.route.by=string(after);ingest.source=debezium;ingest.columns.drop=email | would show values of after
            ingest.route.by=user['mail'];ingest.columns.drop=user.mail | would show values of user
            ingest.route.by=type;hoodie.datasource.hive_sync.table=t | every routed table would get this name
        """)
    void aRuleThatCannotWorkIsRefused(String lines, String problem) {
        assertThat(new Folder(path).setup(lines.split(";")).problems()).anyMatch(text -> text.contains(problem));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        t_{value}      | Page-View | db.t_page_view
        shop.{VALUE}   | a.b/c     | shop.a_b_c
        {value}.orders | EU        | eu.orders
        t_{value}      | Größe     | db.t_gr__e
        shop.{value}   | _lakeward |
        """)
    void aValueGivesAPlainName(String template, String value, String name) {
        RouteRule rule = new Folder(path)
                .table("ingest.route.by=type", "ingest.route.table=" + template)
                .routing()
                .rule();

        assertThat(rule.tableOf(value).map(TableName::toString)).isEqualTo(Optional.ofNullable(name));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    type         | ingest.columns.rename=kind:type | true
    type         | ingest.columns.rename=a:b       | false
    payload.kind | ingest.columns.json=payload     | true
    type         | ingest.columns.json=payload     | false
    string(at)   | ingest.timezone=Asia/Tokyo      | true
    """)
    void whateverChangesARecordsValueIsFixed(String by, String line, boolean changesValues) {
        Folder folder = new Folder(path);
        String before = folder.table("ingest.route.by=" + by).routing().fixedSettings();
        String after = folder.table("ingest.route.by=" + by, line).routing().fixedSettings();

        assertThat(!after.equals(before)).isEqualTo(changesValues);
    }
}
