package java_test

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/need"
	"github.com/fixmine/fixmine/pipeline/internal/scenario"
)

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>app</artifactId><version>1-SNAPSHOT</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
`

func TestMaven(t *testing.T) {
	need.Program(t, "mvn")
	scenario.Conform(t, scenario.Fill(t, "testdata/*.txtar", "{{long sum}}", strings.Repeat(" + 1", 5000), "{{pom}}", pom+"</project>",
		"{{parent pom}}", pom+"<packaging>pom</packaging><modules><module>core</module><module>user</module></modules></project>"))
}

func TestGradle(t *testing.T) {
	need.Program(t, "gradle")
	scenario.Run(t, "testdata/gradle/*.txtar")
}
