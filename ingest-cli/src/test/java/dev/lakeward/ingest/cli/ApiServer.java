package dev.lakeward.ingest.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Ports;
import dev.lakeward.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.ArrayUtils;

/** Kubernetes' own API server and etcd from conda-forge, on loopback. It admits and stores objects, and no kubelet runs them. */
final class ApiServer implements AutoCloseable {
    private static final String TOKEN = UUID.randomUUID().toString();

    private final Path folder;
    private final int port = Ports.free();
    private final Child etcd;
    private final Child server;

    ApiServer(Path folder) throws Exception {
        this.folder = Files.createDirectories(folder);
        String store = "http://127.0.0.1:" + Ports.free();
        etcd = start(
                "etcd",
                "etcd",
                "--data-dir=etcd",
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=http://127.0.0.1:" + Ports.free());
        String key = Base64.getMimeEncoder()
                .encodeToString(KeyPairGenerator.getInstance("RSA")
                        .generateKeyPair()
                        .getPrivate()
                        .getEncoded());
        Files.writeString(
                folder.resolve("key.pem"), "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n");
        Files.writeString(folder.resolve("tokens.csv"), TOKEN + ",admin,1,system:masters\n");
        // It warns of any workload that breaks the strictest of the Pod Security Standards.
        Files.writeString(folder.resolve("admission.json"), """
                {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": [{"name": "PodSecurity", "configuration":
                {"apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration", "defaults": {"warn": "restricted"}}}]}""");
        server = start(
                "kubernetes-server",
                "kube-apiserver",
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=certs",
                "--token-auth-file=tokens.csv",
                "--admission-control-config-file=admission.json",
                "--service-account-issuer=https://127.0.0.1",
                "--service-account-key-file=key.pem",
                "--service-account-signing-key-file=key.pem");
        server.awaitThat(
                "it is ready",
                () -> Ports.isOpen(port)
                        && kubectl("get", "namespace", "default").exit() == 0);
    }

    Child helm(String... arguments) {
        return start(
                "kubernetes-helm",
                "helm",
                ArrayUtils.addAll(
                        arguments,
                        "--kube-apiserver=https://127.0.0.1:" + port,
                        "--kube-token=" + TOKEN,
                        "--kube-ca-file=certs/apiserver.crt"));
    }

    JsonNode get(String kind, String name) {
        return Json.read(kubectl("get", kind, name, "--output=json").succeed().out(), JsonNode.class);
    }

    @Override
    public void close() {
        server.close();
        etcd.close();
    }

    private Child kubectl(String... arguments) {
        return start(
                "kubernetes-client",
                "kubectl",
                ArrayUtils.addAll(
                        arguments,
                        "--server=https://127.0.0.1:" + port,
                        "--token=" + TOKEN,
                        "--certificate-authority=certs/apiserver.crt"));
    }

    private Child start(String inPackage, String program, String... arguments) {
        return Child.start(
                folder,
                Map.of("HOME", folder.toString(), "KUBECONFIG", ""),
                List.of(ArrayUtils.insert(
                        0,
                        arguments,
                        Programs.conda(inPackage).resolve("bin/" + program).toString())));
    }
}
