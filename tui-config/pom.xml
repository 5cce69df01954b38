<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>sqlrelay</groupId>
    <artifactId>sqlrelay-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sqlrelay-tui-config</artifactId>
  <description>The text UI: the configuration editor and the live dashboard</description>

  <dependencies>
    <dependency>
      <groupId>sqlrelay</groupId>
      <artifactId>sqlrelay-config</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.googlecode.lanterna</groupId>
      <artifactId>lanterna</artifactId>
      <version>3.1.5</version>
    </dependency>
    <dependency>
      <groupId>io.github.java-diff-utils</groupId>
      <artifactId>java-diff-utils</artifactId>
      <version>4.18</version>
    </dependency>
  </dependencies>
</project>
