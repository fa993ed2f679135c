<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.lakeward.programs</groupId>
  <artifactId>metastore-1.2</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Hive 1.2, which needs Java 8.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-metastore</artifactId>
      <version>1.2.2</version>
      <exclusions>
        <exclusion><groupId>org.pentaho</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>co.cask.tephra</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>eigenbase</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-exec</artifactId>
      <version>1.2.2</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>2.7.7</version>
      <exclusions>
        <exclusion><groupId>org.pentaho</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>co.cask.tephra</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>eigenbase</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
