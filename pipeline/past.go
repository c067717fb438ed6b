package pipeline

import (
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// past is what has been exported. Where datasets differ on a change, the first counts.
type past struct {
	datasets []*dataset.Dataset
	// tasks are in the datasets' order.
	tasks   []*entry
	byKey   map[key]*entry
	dropped map[key]task.Dropped
	retired map[key]task.Evidence
	// own are the tasks of the folder that is being written.
	own map[key]bool
	// damage is why not all tasks could be read.
	damage error
}

// readPast reads shards, and then the folder that is being written. That may have no dataset.
func readPast(shards []string, own string) (*past, error) {
	p := &past{own: map[key]bool{}, byKey: map[key]*entry{}, dropped: map[key]task.Dropped{}, retired: map[key]task.Evidence{}}
	for _, dir := range append(slices.Clone(shards), own) {
		if dir == own && !dataset.Is(dir) {
			continue
		}
		data, err := dataset.Open(dir)
		if err == nil {
			p.datasets, err = append(p.datasets, data), data.CheckAnswers()
		}
		if err != nil {
			p.close()
			return nil, err
		}
		p.read(data, len(p.datasets) > len(shards))
	}
	return p, nil
}

func (p *past) read(data *dataset.Dataset, isOwn bool) {
	for _, d := range data.Manifest.Dropped {
		if _, had := p.dropped[keyOf(d)]; !had {
			p.dropped[keyOf(d)] = d
		}
	}
	for t, err := range data.Tasks() {
		if err != nil {
			p.damage = err
			return
		}
		k := key{t.Repo, t.FixCommit}
		if isOwn {
			p.own[k] = true
		}
		for _, evidence := range t.ReadEvidence() {
			if evidence.Flag == task.FlagRetired {
				p.retired[k] = evidence
			}
		}
		if p.byKey[k] == nil {
			e := newEntry(task.Change{Task: t})
			e.marks = slices.Concat(longestAdded(t.Patch, 4), longestAdded(t.TestPatch, 2))
			e.shelved, p.byKey[k], p.tasks = len(p.datasets), e, append(p.tasks, e)
		}
	}
}

func (p *past) close() {
	for _, data := range p.datasets {
		data.Close()
	}
}
