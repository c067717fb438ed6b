package evaluate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
)

func TestCheckAgentSaysWhatAnswered(t *testing.T) {
	t.Parallel()
	for answered, isSame := range map[string]bool{"claude-test-1-20260301": true, "claude-cheap-1": false} {
		model := modeltest.New(t)
		model.Model = answered
		agent := withModel(options("", "", "true"), model).Agent
		detail, err := evaluate.CheckAgent(t.Context(), agent, evaluate.CheckOptions{})
		if (err == nil) != isSame || !strings.Contains(fmt.Sprint(detail, err), answered) {
			t.Errorf("the check says %q, %v", detail, err)
		}
	}
}
