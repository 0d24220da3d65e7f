<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.gemel</groupId>
    <artifactId>gemel</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gemel-embedded</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.gemel</groupId>
      <artifactId>gemel-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.tukaani</groupId>
      <artifactId>xz</artifactId>
      <version>1.12</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>io.zonky.test.postgres</groupId>
                  <artifactId>${postgres.binaries}</artifactId>
                  <version>18.1.0</version>
                  <outputDirectory>${project.build.outputDirectory}/dev/gemel/embedded/postgres-18</outputDirectory>
                  <fileMappers>
                    <org.codehaus.plexus.components.io.filemappers.MergeFileMapper>
                      <targetName>binaries.txz</targetName>
                    </org.codehaus.plexus.components.io.filemappers.MergeFileMapper>
                  </fileMappers>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
