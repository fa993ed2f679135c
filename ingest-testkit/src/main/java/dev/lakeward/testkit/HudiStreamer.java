package dev.lakeward.testkit;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Stream;

/** The real HoodieMultiTableStreamer 0.14.0, on Spark 3.4. It is the latest that Maven Central has. */
public record HudiStreamer(String classPath) {
    public static HudiStreamer install() {
        // Resolving it also builds the relocated jar, which takes the place of the plain one.
        Programs.classPath("hudi-utilities");
        return new HudiStreamer(String.join(
                File.pathSeparator,
                Programs.folder("hudi-utilities")
                        .resolve("target/utilities.jar")
                        .toString(),
                Programs.classPath("hudi-streamer"),
                Child.home().resolve("ingest-testkit/target/classes").toString()));
    }

    /** What its common file needs. Its timeline server would listen on every interface. */
    public static String settings(SchemaRegistry registry) {
        return String.join(
                "\n",
                "hoodie.streamer.schemaprovider.registry.baseUrl=" + registry.url() + "/subjects/",
                "hoodie.streamer.schemaprovider.registry.urlSuffix=-value/versions/latest",
                "hoodie.streamer.schemaprovider.registry.schemaconverter=",
                "hoodie.streamer.source.kafka.value.deserializer.class=" + RegistryAvroDeserializer.class.getName(),
                "hoodie.embed.timeline.server=false");
    }

    public Child start(Path folder, List<String> arguments) {
        return Child.start(
                folder,
                Map.of("SPARK_LOCAL_IP", "127.0.0.1"),
                Stream.concat(
                                Child.javaOn(
                                        classPath,
                                        "-Xmx3g",
                                        "-XX:+UseParallelGC",
                                        "-Dspark.master=local[2]",
                                        "-Dlakeward.log=error",
                                        "-Duser.timezone="
                                                + TimeZone.getDefault().getID(),
                                        "-Dspark.ui.enabled=false",
                                        "-Dspark.serializer=org.apache.spark.serializer.KryoSerializer",
                                        "org.apache.hudi.utilities.streamer.HoodieMultiTableStreamer")
                                        .stream(),
                                arguments.stream())
                        .toList());
    }
}
