<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>sqlrelay</groupId>
    <artifactId>sqlrelay-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sqlrelay-frameworks</artifactId>
  <description>Tests that run applications on real frameworks through the relay</description>

  <dependencies>
    <dependency>
      <groupId>sqlrelay</groupId>
      <artifactId>sqlrelay-daemons</artifactId>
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
      <groupId>sqlrelay</groupId>
      <artifactId>sqlrelay-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>7.4.17.Final</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-database-postgresql</artifactId>
      <version>13.13.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
