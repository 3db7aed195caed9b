package edits

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// WithMasks adds to found the markers that a wider search came upon. That search's other edits are not the change's own.
func WithMasks(found, wider []analyzer.Edit) []analyzer.Edit {
	for _, edit := range wider {
		if edit.Kind == analyzer.EditMasks && !slices.Contains(found, edit) {
			found = append(found, edit)
		}
	}
	return found
}
