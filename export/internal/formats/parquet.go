package formats

import (
	"io"

	"github.com/fixmine/fixmine/internal/dataset"
)

func encodeParquet(w io.Writer, tasks taskSeq) (int, error) {
	return dataset.WriteParquet(w, dataset.RoleExport, tasks)
}

func isParquet(path string) bool { return dataset.ParquetRole(path) == dataset.RoleExport }
