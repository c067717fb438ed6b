package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

func ExampleBuild() {
	result, err := pipeline.Build(context.Background(), pipeline.Options{
		Repo:     "path/to/clone",
		Dir:      "bench",
		Settings: task.Settings{Since: "90d", Limit: 20},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, dropped := range result.Dropped {
		fmt.Println(dropped.InstanceID, dropped.Reason)
	}
}

func ExampleTasks() {
	for t, err := range pipeline.Tasks("../internal/dataset/testdata/format1") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(t.InstanceID, t.LandedAt[:7])
	}
	// Output:
	// acme__ruler-1 2026-03
	// acme__ruler-2 2026-03
	// acme__ruler-3 2026-04
}
