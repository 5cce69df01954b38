<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>sqlrelay</groupId>
    <artifactId>sqlrelay-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sqlrelay-relayctl</artifactId>
  <description>The controller, and the assembly of sqlrelay.jar</description>

  <dependencies>
    <dependency>
      <groupId>sqlrelay</groupId>
      <artifactId>sqlrelay-daemons</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>sqlrelay</groupId>
      <artifactId>sqlrelay-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>sqlrelay</groupId>
      <artifactId>sqlrelay-daemons</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
