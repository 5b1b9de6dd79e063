<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the peer, for Maven to fetch. The range picks its newest release. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>ferry</groupId>
  <artifactId>bench-peer</artifactId>
  <version>0</version>
  <properties>
    <peer.version>[1.1.0,)</peer.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>run.endive</groupId>
      <artifactId>compiler</artifactId>
      <version>${peer.version}</version>
    </dependency>
    <dependency>
      <groupId>run.endive</groupId>
      <artifactId>wasi</artifactId>
      <version>${peer.version}</version>
    </dependency>
  </dependencies>
</project>
