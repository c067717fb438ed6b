package evaluate

import (
	"fmt"

	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/task"
)

// ledger opens that of the run, or of its shard.
func (r *runner) ledger() (*runs.Ledger, error) {
	if r.opts.ShardCount <= 1 {
		return r.run.Ledger("")
	}
	return r.run.Ledger(fmt.Sprintf("%d-of-%d", r.opts.ShardIndex, r.opts.ShardCount))
}

// checkBudgets returns an error that wraps [ErrPaused] once a budget is spent.
func (r *runner) checkBudgets(ledger *runs.Ledger) error {
	spent, err := ledger.Sums()
	if err != nil {
		return err
	}
	catalog := model.Catalog(r.opts.Agent.Models)
	cost, priced := catalog.Cost(spent)
	if r.opts.Budget > 0 && !priced {
		r.Warn("a model without a price has answered, so the budget does not count its tokens")
	}
	costBefore, _ := catalog.Cost(ledger.Before())
	if r.isSpent(r.opts.Budget, cost, costBefore) {
		return fmt.Errorf("%w: the run has cost %.2f, and its budget is %g%s", ErrPaused, cost, r.opts.Budget, r.sharing())
	}
	tokens := sum(spent).Total()
	if r.isSpent(float64(r.opts.TokenBudget), float64(tokens), float64(sum(ledger.Before()).Total())) {
		return fmt.Errorf("%w: the run has used %d tokens, and its budget is %d%s",
			ErrPaused, tokens, r.opts.TokenBudget, r.sharing())
	}
	return nil
}

// isSpent gives each shard an equal part of what others had left of a budget, since shards cannot see each other.
func (r *runner) isSpent(budget, spent, byOthers float64) bool {
	return budget > 0 && spent-byOthers >= (budget-byOthers)/float64(max(r.opts.ShardCount, 1))
}

func (r *runner) sharing() string {
	if r.opts.ShardCount <= 1 {
		return ""
	}
	return fmt.Sprintf(", of which this shard has used its part, one in %d", r.opts.ShardCount)
}

func sum(byModel map[string]task.Tokens) (total task.Tokens) {
	for _, tokens := range byModel {
		total = total.Plus(tokens)
	}
	return total
}
