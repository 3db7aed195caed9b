package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/flakeodds/flakeodds/analyzer"
)

// LabelsFile is the name of the file by which a folder of reports carries its own labels.
const LabelsFile = "flakeodds.json"

// readLabels reads a folder's flakeodds.json, if it has one.
func readLabels(name string) (analyzer.Labels, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return analyzer.Labels{}, nil
	}
	if err != nil {
		return analyzer.Labels{}, unreadable(err)
	}
	defer file.Close()

	labels, err := parseLabels(file)
	if err != nil {
		const remedy = `mend it, as in {"cond":{"os":"linux"}}`
		return labels, fmt.Errorf("its labels cannot be read (%w), so the reports beside it were left out; %s", err, remedy)
	}
	return labels, nil
}

func parseLabels(in io.Reader) (analyzer.Labels, error) {
	const maxBytes = 64 << 10
	var labels analyzer.Labels
	text, err := io.ReadAll(io.LimitReader(in, maxBytes))
	if err != nil {
		return labels, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &labels); err != nil {
		return labels, err
	}

	labels.Provoked = labels.Provoked || labels.Provocation != nil
	hasPair := labels.Pair != ""
	hasSide := labels.Side == analyzer.SideBase || labels.Side == analyzer.SideHead
	if hasPair != hasSide {
		return labels, errors.New(`"pair" and "side" ("base" or "head") go together`)
	}
	return labels, nil
}
