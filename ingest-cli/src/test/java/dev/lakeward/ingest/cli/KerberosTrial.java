package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.ThriftMetastore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;
import org.junit.jupiter.api.Test;

/** A metastore that asks for Kerberos, reached by hive-site.xml alone. */
class KerberosTrial {
    @Test
    void hiveSiteIsHonoured() throws Exception {
        Lake lake = new Lake().common("hive.metastore.uris=").table("t").events("t", 0, 3);
        Properties settings = MiniKdc.createConf();
        MiniKdc kdc = new MiniKdc(settings, lake.folder.toFile());
        kdc.start();
        Path keytab = lake.folder.resolve("keytab");
        kdc.createPrincipal(keytab.toFile(), "hive/localhost", "ingest");
        Map<String, String> site = new HashMap<>(Map.of(
                "hadoop.security.authentication",
                "kerberos",
                "hive.metastore.sasl.enabled",
                "true",
                "hive.metastore.kerberos.principal",
                "hive/localhost@" + kdc.getRealm(),
                "hive.metastore.kerberos.keytab.file",
                keytab.toString()));
        String realm = "-Djava.security.krb5.conf=" + kdc.getKrb5conf();
        try (ThriftMetastore metastore = Metastores.start("4.0", lake.folder.resolve("metastore"), site, realm)) {
            lake.run(
                            "--hoodie-conf",
                            "hive.metastore.uris=" + metastore.uri(),
                            "--hoodie-conf",
                            "hive.metastore.client.socket.timeout=5s")
                    .fails("in the metastore");
            site.put("hive.metastore.uris", metastore.uri());
            Path conf =
                    lake.write("hive-site.xml", ThriftMetastore.siteXml(site)).getParent();
            lake.write("core-site.xml", ThriftMetastore.siteXml(Map.of("hadoop.security.authentication", "kerberos")));
            lake.environment.putAll(Map.of(
                    "HIVE_CONF_DIR",
                    conf.toString(),
                    "KRB5PRINCIPAL",
                    "ingest",
                    "KRB5KEYTAB",
                    keytab.toString(),
                    "LAKEWARD_JAVA_OPTS",
                    realm));
            lake.launch().succeed();
            assertThat(lake.folder.resolve("metastore_db")).doesNotExist();
            Events.assertRows(lake.duck("t", Events.COLUMNS), 0, 3);
        } finally {
            kdc.stop();
        }
    }
}
