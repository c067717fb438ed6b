// Package harness writes a dataset's tasks as the directories that other harnesses run,
// and builds their images. An image holds a copy of fixmine, which sets it up and
// grades in it, so every language keeps its test ids and its guards against cheating.
package formats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// The formats.
const (
	SWEBench = "swebench"
	Harbor   = "harbor"
)

// Options are those of [export.ConvertOptions]. Warn must be set.
type Options struct {
	Format, To                      string
	BaseImage, ImagePrefix, Program string
	BuildImages, ComposeOffline     bool
	Progress                        func(task.Progress)
	Warn                            func(string)
}

// layout is what differs between the formats.
type layout interface {
	// context is the directory that a task's image is built from.
	context(id string) string
	add(item) error
	finish() error
}

// item is a task, ready to be laid out.
type item struct {
	task.Task
	kit image.Bundle
	// prompt is what fixmine would tell an agent.
	prompt string
	image  taskImage
}

// taskImage is one to build.
type taskImage struct {
	id, name, context string
	// base is what it starts from.
	base sandbox.Image
}

var (
	folderName = regexp.MustCompile(`^\w[\w.+-]{0,199}$`)
	prefix     = regexp.MustCompile(`^([A-Za-z0-9.-]+(:\d+)?)(/[a-z0-9]+([._-][a-z0-9]+)*)*/?$`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
	separator  = regexp.MustCompile(`^(\.|__?|-+)$`)
)

// Write makes or replaces opts.To, and returns the number of tasks.
func Write(ctx context.Context, d *dataset.Dataset, tasks iter.Seq2[task.Task, error], opts Options) (int, error) {
	if opts.ImagePrefix != "" && !prefix.MatchString(opts.ImagePrefix) {
		return 0, usage.Errorf("--image-prefix %q cannot start an image's name; give one like registry.example/team", opts.ImagePrefix)
	} else if _, _, err := (sandbox.Image{Name: opts.BaseImage}).Resolve(); opts.BaseImage != "" && err != nil {
		return 0, usage.Errorf("--base-image: %w", err)
	}
	program, err := readProgram(opts.Program, opts.Warn)
	if err != nil {
		return 0, err
	}
	hasCredentials := sync.OnceValue(func() bool { return opts.BuildImages && image.HasCredentials(ctx) })
	var images []taskImage
	err = replace(opts.To, opts.Format, func(out *folder) error {
		var l layout = &harbor{out, opts}
		if opts.Format == SWEBench {
			l = newSWEBench(out)
		}
		c := contexts{out: out, program: program, seeds: map[string]string{}}
		for t, err := range tasks {
			if err != nil {
				return err
			}
			if err := mayShareCredentials(t, hasCredentials); err != nil {
				return fmt.Errorf("exporting %s: %w", t.InstanceID, err)
			}
			it, err := prepare(ctx, d, t, opts)
			if it.image.context = l.context(t.InstanceID); err == nil {
				err = errors.Join(c.write(it), l.add(it))
			}
			if err != nil {
				return fmt.Errorf("exporting %s: %w", t.InstanceID, err)
			}
			it.image.context = filepath.Join(opts.To, it.image.context)
			images = append(images, it.image)
		}
		if len(images) == 0 {
			return fmt.Errorf("there is no task to export; `fixmine list %s` gives the tasks, with their flags and dates", d.Dir)
		}
		return l.finish()
	})
	if err == nil && opts.BuildImages {
		err = build(ctx, images, opts)
	}
	return len(images), err
}

func prepare(ctx context.Context, d *dataset.Dataset, t task.Task, opts Options) (it item, err error) {
	var env task.Environment
	if !folderName.MatchString(t.InstanceID) {
		return it, errors.New("its id cannot name a folder; build the dataset with a plainer --name")
	} else if err := json.Unmarshal([]byte(t.Environment), &env); err != nil {
		return it, fmt.Errorf("reading its environment: %w", err)
	}
	it = item{Task: t, image: taskImage{id: t.InstanceID, name: imageName(opts.ImagePrefix, t.InstanceID), base: baseOf(env, opts.BaseImage)}}
	if err := mayBuild(env, it.image.base, opts); err != nil {
		return it, err
	}
	snapshot, err := d.Snapshot(ctx, t)
	if err != nil {
		return it, err
	}
	if it.kit, err = image.NewBundle(ctx, t, d.Manifest.Settings.For(t.Repo), snapshot); err != nil {
		return it, err
	}
	files, err := statement.PromptFiles(d, t)
	it.prompt = files[statement.PromptName]
	it.kit.Images = map[string][]byte{}
	delete(files, statement.PromptName)
	for name, data := range files {
		it.kit.Images[name] = []byte(data)
	}
	return it, err
}

// imageName is the one that SWE-bench derives, where an engine takes that.
func imageName(prefix, id string) string {
	if prefix == "" {
		prefix = "swebench"
	}
	name := strings.ReplaceAll(strings.ToLower("sweb.eval.x86_64."+id), "__", "_1776_")
	return strings.TrimSuffix(prefix, "/") + "/" + separators.ReplaceAllStringFunc(name, func(run string) string {
		if separator.MatchString(run) {
			return run
		}
		return "_"
	}) + ":latest"
}
