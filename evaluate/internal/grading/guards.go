package grading

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/testbed"
)

// guards says which of the defences a task has to go without. The zero value has all.
type guards struct {
	// unplanted are the units that get no sentinels.
	unplanted []string
	// showCopies is for a task whose tests need a copy of the project among the dependencies.
	showCopies bool
	// ownSettings is for a fix that lies in the runner's settings, which must then not be given away.
	ownSettings bool
	// realTwins is for a suite in which a test of the same name as a listed one fails.
	realTwins bool
}

func (g guards) notes() (notes []string) {
	if len(g.unplanted) > 0 {
		notes = append(notes, "no sentinel works in "+testbed.Some(g.unplanted))
	}
	if g.showCopies {
		notes = append(notes, "the tests need a copy of the project among the dependencies, so the patch could read it")
	}
	if g.ownSettings {
		notes = append(notes, "the fix lies in the runner's settings, so those are the patch's own")
	}
	return notes
}

// calibrate finds the defences with which the real fix passes on this machine.
func (j *Judge) calibrate(ctx context.Context) (g guards, err error) {
	gold, err := j.lay(ctx, j.Gold(), true)
	if err != nil {
		return g, err
	}
	for settled := false; !settled; {
		if g, settled, err = j.relax(ctx, gold, g); err != nil {
			return g, err
		}
	}
	empty, err := j.lay(ctx, "", true)
	if err != nil || !empty.borrows {
		return g, err
	}
	a, err := j.begin(ctx, empty, g)
	if err != nil {
		return g, err
	}
	defer a.Close()
	got, err := a.failToPass(ctx, nil)
	g.ownSettings = len(got.failed) == 0
	return g, err
}

// relax tries the fix, and gives up one defence if it does not pass.
func (j *Judge) relax(ctx context.Context, gold overlay, g guards) (_ guards, settled bool, _ error) {
	a, err := j.begin(ctx, gold, g)
	if err != nil {
		return g, false, err
	}
	defer a.Close()
	for _, unit := range a.unplanted {
		delete(a.sentinels, unit)
	}
	g.unplanted = slices.Concat(g.unplanted, a.unplanted)
	units := slices.Sorted(maps.Keys(a.sentinels))
	got, err := a.failToPass(ctx, units)
	if err == nil && len(got.failed) > 0 { // Or one unlucky run would take a defence away.
		got, err = a.failToPass(ctx, units)
	}
	switch {
	case err != nil:
		return g, false, err
	case len(got.failed) == 0 && len(got.misreported) == 0:
		return g, true, nil
	case len(got.failed) > 0 && a.HidesCopies():
		g.showCopies = true
	case len(got.failed) > 0 && a.printed:
		g.realTwins = true
	case len(got.misreported) > 0:
		g.unplanted = append(g.unplanted, got.misreported...)
	case len(units) > 0:
		g.unplanted = append(g.unplanted, units...)
	default:
		return g, false, fmt.Errorf("the real fix does not pass on this machine, so no patch can be judged: %s: %s; `fixmine verify` checks the dataset", got.failed[0].ID, got.failed[0].Message)
	}
	return g, false, nil
}
