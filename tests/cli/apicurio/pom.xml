<?xml version="1.0" encoding="UTF-8"?>
<!-- Assembles Apicurio Registry, with its store in memory, for `make test-registry`. Needs JDK 17. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>taskyard.tests</groupId>
  <artifactId>apicurio</artifactId>
  <version>1</version>

  <properties>
    <apicurio.version>2.1.5.Final</apicurio.version>
    <quarkus.index-dependency.app.group-id>io.apicurio</quarkus.index-dependency.app.group-id>
    <quarkus.index-dependency.app.artifact-id>apicurio-registry-app</quarkus.index-dependency.app.artifact-id>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.apicurio</groupId>
        <artifactId>apicurio-registry</artifactId>
        <version>${apicurio.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>apicurio-registry-app</artifactId>
      <version>${apicurio.version}</version>
      <exclusions>
        <!-- The same library is published under the name below. -->
        <exclusion>
          <groupId>com.github.everit-org.json-schema</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.github.erosb</groupId>
      <artifactId>everit-json-schema</artifactId>
      <version>1.14.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
        <version>2.2.3.Final</version>
        <executions>
          <execution>
            <goals><goal>build</goal></goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
