package dev.lakeward.ingest.cli;

import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.client.builder.AwsClientBuilder;
import com.amazonaws.services.s3.AmazonS3ClientBuilder;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Ports;
import dev.lakeward.testkit.Programs;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A file system other than the local disk, on loopback. */
record Store(String root, Map<String, String> settings, AutoCloseable server) implements AutoCloseable {
    static Store hdfs(Path folder) throws IOException {
        Configuration conf = new Configuration();
        conf.set("dfs.permissions.enabled", "false");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf, folder.toFile()).build();
        return new Store("hdfs://127.0.0.1:" + cluster.getNameNodePort(), Map.of(), cluster);
    }

    static Store s3(Path folder) throws IOException {
        int port = Ports.free();
        Files.writeString(
                Files.createDirectories(folder).resolve("s3.json"),
                "{'identities':[{'name':'lake','credentials':[{'accessKey':'lake-access','secretKey':'lake-secret'}],'actions':['Admin','Read','Write','List']}]}"
                        .replace('\'', '"'));
        List<String> command = new ArrayList<>(List.of(
                Programs.conda("seaweedfs").resolve("bin/weed").toString(),
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100",
                "-s3",
                "-s3.config=s3.json",
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
        Stream.of(
                        "master.port",
                        "master.port.grpc",
                        "volume.port",
                        "volume.port.grpc",
                        "filer.port",
                        "filer.port.grpc",
                        "s3.port.grpc")
                .forEach(flag -> command.add("-" + flag + "=" + Ports.free()));
        Child weed = Child.start(folder, Map.of(), command);
        weed.awaitThat("S3 listens", () -> Ports.isOpen(port));
        AmazonS3ClientBuilder.standard()
                .withEndpointConfiguration(
                        new AwsClientBuilder.EndpointConfiguration("http://127.0.0.1:" + port, "us-east-1"))
                .withPathStyleAccessEnabled(true)
                .withCredentials(
                        new AWSStaticCredentialsProvider(new BasicAWSCredentials("lake-access", "lake-secret")))
                .build()
                .createBucket("lake" + port);
        return new Store(
                "s3a://lake" + port,
                Map.of(
                        "fs.s3a.endpoint",
                        "http://127.0.0.1:" + port,
                        "fs.s3a.path.style.access",
                        "true",
                        "fs.s3a.connection.ssl.enabled",
                        "false",
                        "fs.s3a.access.key",
                        "lake-access",
                        "fs.s3a.secret.key",
                        "lake-secret",
                        "fs.s3a.aws.credentials.provider",
                        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"),
                weed);
    }

    Configuration conf() {
        Configuration conf = new Configuration();
        settings.forEach(conf::set);
        return conf;
    }

    FileSystem files() {
        return Unchecked.get(() -> FileSystem.get(URI.create(root), conf()));
    }

    org.apache.hadoop.fs.Path path(String relative) {
        return new org.apache.hadoop.fs.Path(root + "/" + relative);
    }

    /** Copies a test's configuration here, and gives the common file's URI. */
    String upload(Lake lake) throws IOException {
        for (File file : lake.folder.toFile().listFiles((folder, name) -> name.endsWith(".properties"))) {
            files().copyFromLocalFile(
                            new org.apache.hadoop.fs.Path(file.toURI()),
                            path("config/" + lake.db + "/" + file.getName()));
        }
        return path("config/" + lake.db + "/common.properties").toString();
    }

    @Override
    public void close() {
        Unchecked.run(server::close);
    }
}
