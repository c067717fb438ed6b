package pipeline

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// past is what has been exported. Where datasets differ on a change, the first counts.
type past struct {
	datasets []*dataset.Dataset
	// settings are the first dataset's.
	settings task.Settings
	// tasks are in the datasets' order.
	tasks   []*entry
	byKey   map[key]*entry
	dropped map[key]task.Dropped
	retired map[key]task.Evidence
	// own are the tasks of the directory that is being written, and ownDropped its other changes.
	own, ownDropped map[key]bool
	// versions has, for each repository, the toolchain version that its latest task of each language records.
	versions map[string]map[string]string
	// damage is why not all tasks could be read.
	damage error
}

// readPast reads the directory that is being written, which may have no dataset, and then the shards.
func readPast(own string, shards []string) (*past, error) {
	p := &past{
		byKey: map[key]*entry{}, dropped: map[key]task.Dropped{}, retired: map[key]task.Evidence{},
		own: map[key]bool{}, ownDropped: map[key]bool{}, versions: map[string]map[string]string{},
	}
	exported := dataset.Is(own)
	dirs := shards
	if exported {
		dirs = append([]string{own}, shards...)
	}
	for i, dir := range dirs {
		if err := p.read(dir, exported && i == 0); err != nil {
			p.close()
			return nil, err
		}
	}
	return p, nil
}

func (p *past) read(dir string, isOwn bool) error {
	data, err := dataset.Open(dir)
	if err != nil {
		return err
	}
	p.datasets = append(p.datasets, data)
	p.settings = p.datasets[0].Manifest.Settings
	if err := data.CheckAnswers(); err != nil {
		return err
	}
	for _, d := range data.Manifest.Dropped {
		if _, had := p.dropped[keyOf(d)]; !had {
			p.dropped[keyOf(d)] = d
			p.ownDropped[keyOf(d)] = isOwn
		}
	}
	for t, err := range data.Tasks() {
		if dataset.Unreadable(err) {
			return err
		}
		if err != nil {
			p.damage = err
			break
		}
		p.add(t, isOwn)
	}
	return nil
}

func (p *past) add(t task.Task, isOwn bool) {
	k := key{t.Repo, t.FixCommit}
	if p.byKey[k] != nil {
		return
	}
	for _, evidence := range t.ReadEvidence() {
		if evidence.Flag == task.FlagRetired {
			p.retired[k] = evidence
		}
	}
	e := newEntry(task.Change{Task: t})
	e.marks = slices.Concat(longestAdded(t.Patch, 4), longestAdded(t.TestPatch, 2))
	e.reviewed = t.In(task.SubsetVerified) || t.Has(task.FlagRejected) || len(t.DroppedTests) > 0
	e.shelved = len(p.datasets)
	p.byKey[k] = e
	p.tasks = append(p.tasks, e)
	if !isOwn {
		return
	}
	p.own[k] = true
	var recorded task.Environment
	_ = json.Unmarshal([]byte(t.Environment), &recorded) // One that does not decode has no version.
	if p.versions[t.Repo] == nil {
		p.versions[t.Repo] = map[string]string{}
	}
	maps.Copy(p.versions[t.Repo], recorded.Versions())
}

func (p *past) close() {
	for _, data := range p.datasets {
		data.Close()
	}
}
