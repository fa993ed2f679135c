package dev.lakeward.testkit;

import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Serves Hive's own metastore handler on loopback, which Hive's main class cannot do before 4.0. It is also compiled for Java 8, on
 * which Hive 1.2 runs.
 */
public final class MetastoreServer {
    private MetastoreServer() {}

    public static void main(String[] args) throws Exception {
        Method proxy = Arrays.stream(RetryingHMSHandler.class.getMethods())
                .filter(method -> method.getName().equals("getProxy"))
                .findFirst()
                .orElseThrow(IllegalStateException::new);
        Class<?> confType = proxy.getParameterTypes()[0];
        Object conf = confType == Configuration.class
                ? Class.forName("org.apache.hadoop.hive.metastore.conf.MetastoreConf")
                        .getMethod("newMetastoreConf")
                        .invoke(null)
                : confType.getConstructor().newInstance();
        Object handler = Class.forName("org.apache.hadoop.hive.metastore.HiveMetaStore$HMSHandler")
                .getConstructor(String.class, confType, boolean.class)
                .newInstance("metastore", conf, false);
        TSetIpAddressProcessor<?> processor =
                new TSetIpAddressProcessor<>((ThriftHiveMetastore.Iface) proxy.invoke(null, conf, handler, false));
        new TThreadPoolServer(new TThreadPoolServer.Args(new TServerSocket(
                                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1]))))
                        .processor(processor))
                .serve();
    }
}
