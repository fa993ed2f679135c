package dev.lakeward.ingest;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.storage.Storage;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules that keep a table format a plug-in, and data flowing one way. They hold for every format in the list. */
class ArchitectureTest {
    private static final String ROOT = "dev.lakeward.ingest.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.lakeward.ingest");

    static Stream<Class<?>> formats() {
        return TableFormats.ALL.stream().map(Object::getClass);
    }

    /** A format's settings are in its package too, so this keeps them out of the pipeline. */
    @ParameterizedTest
    @MethodSource("formats")
    void onlyTheListOfFormatsKnowsAFormat(Class<?> format) {
        String own = format.getPackageName() + "..";
        noClasses()
                .that()
                .resideOutsideOfPackage(own)
                .and()
                .doNotBelongToAnyOf(TableFormats.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(own)
                .check(CLASSES);
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aFormatKeepsItsSettingsInItsOwnPackage(Class<?> format) {
        assertThat(CLASSES.get(FormatConfig.class).getAllSubclasses())
                .map(JavaClass::getPackageName)
                .containsOnlyOnce(format.getPackageName());
    }

    /** The name would be a way to ask which format a table has. */
    @Test
    void onlyTheListOfFormatsAsksForAFormatsName() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(TableFormats.class)
                .should()
                .callMethod(FormatConfig.class, "formatName")
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hudi", "iceberg"})
    void onlyItsOwnSinkImportsAFormatsLibrary(String library) {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "sink." + library + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache." + library + "..")
                .check(CLASSES);
    }

    @Test
    void onlyTheDeltaLogUsesKernel() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "sink.delta.log")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.delta..")
                .check(CLASSES);
    }

    @Test
    void whatFileTablesShareKnowsNoFormatAndNoCatalog() {
        String[] unknown = Stream.concat(
                        formats().map(format -> format.getPackageName() + ".."),
                        Stream.of(
                                ROOT + "metastore..",
                                "org.apache.iceberg..",
                                "org.apache.hudi..",
                                "org.apache.hadoop.hive.."))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage(ROOT + "sink.table..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(unknown)
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"source.plain..", "source.debezium.."})
    void onlyTheListOfSourcesKnowsASource(String source) {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + source)
                .and()
                .doNotBelongToAnyOf(Sources.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROOT + source)
                .check(CLASSES);
    }

    @Test
    void noSinkKnowsASourceOrAMode() {
        noClasses()
                .that()
                .resideInAPackage(ROOT + "sink..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + "source..", ROOT + "mode")
                .orShould()
                .callMethod(DecodeConfig.class, "isDebezium")
                .check(CLASSES);
    }

    @Test
    void noModeKnowsASourceAndNothingElseKnowsAMode() {
        noClasses()
                .that()
                .resideInAPackage(ROOT + "mode")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROOT + "source..")
                .check(CLASSES);
        classes().that().implement(WriteMode.class).should().bePackagePrivate().check(CLASSES);
    }

    @Test
    void onlyTheCommitterPublishesDeadLetters() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Committer.class)
                .should()
                .callMethod(
                        PendingLetters.class,
                        "publish",
                        Storage.class,
                        org.apache.hadoop.fs.Path.class,
                        FileMove.Attempt.class)
                .check(CLASSES);
    }

    @Test
    void noStageKnowsAnother() {
        List<String> stages = Stream.of("kafka..", "registry..", "decode..", "transform..", "sink..")
                .map(name -> ROOT + name)
                .toList();
        stages.forEach(stage -> noClasses()
                .that()
                .resideInAPackage(stage)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        stages.stream().filter(other -> !other.equals(stage)).toArray(String[]::new))
                .check(CLASSES));
        slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void theJobsLayersKnowOnlyThoseBelowThem() {
        List<String> layers = List.of("job", "web", "schedule", "command", "monitor", "table", "spark");
        for (int depth = 0; depth < layers.size(); depth++) {
            String[] allowed = Stream.concat(
                            Stream.of("dev.lakeward.ingest"),
                            layers.subList(0, depth + 1).stream().map(name -> ROOT + name))
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideOutsideOfPackages(allowed)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(ROOT + layers.get(depth))
                    .check(CLASSES);
        }
    }

    @Test
    void onlyTheLoaderAndTheFormatsReadSettings() {
        String[] readers = Stream.concat(
                        Stream.of(ROOT + "config..", ROOT + "sink"), formats().map(Class::getPackageName))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideOutsideOfPackages(readers)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + "config.spec")
                .check(CLASSES);
    }
}
