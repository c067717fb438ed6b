package java_test

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>app</artifactId><version>1-SNAPSHOT</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
`

func TestMaven(t *testing.T) {
	testutil.NeedProgram(t, "mvn")
	languages.Conform(t, languages.Fill(t, "testdata/*.txtar", "{{long sum}}", strings.Repeat(" + 1", 5000), "{{pom}}", pom+"</project>",
		"{{parent pom}}", pom+"<packaging>pom</packaging><modules><module>core</module><module>user</module></modules></project>"))
}

func TestGradle(t *testing.T) {
	testutil.NeedProgram(t, "gradle")
	languages.Run(t, "testdata/gradle/*.txtar")
}
