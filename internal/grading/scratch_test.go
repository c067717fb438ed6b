package grading

import (
	"slices"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

func TestAnUnusedFileBesideAModulesBuildFileIsScratch(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"maven/pom.xml":     "<project/>\n",
		"flat/build.gradle": "sourceSets.main.java.srcDirs = ['.']\n",
		"flat/lib/A.java":   "old\n",
	})
	c := newChange(t, repo, gittest.Files{"test/ATest.java": "new\n"}, gittest.Files{"flat/lib/A.java": "fixed\n"})
	patch := c.patch(gittest.Files{"maven/Probe.java": "broken\n", "flat/Probe.java": "broken\n", "flat/lib/B.java": "new\n"})
	o, err := (&Judge{subject: c.subject}).lay(t.Context(), patch, layOptions{})
	slices.Sort(o.scratch)
	if err != nil || !slices.Equal(o.scratch, []string{"flat/Probe.java", "maven/Probe.java"}) {
		t.Errorf("got %q, %v", o.scratch, err)
	}
}
