package calibrate

import (
	"errors"
	"io/fs"
	"testing"
)

func TestRealBuilds(t *testing.T) {
	builds, err := LoadBuilds("../../../../shared/data")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the builds are another project's, and are not part of this repository")
	}
	if err != nil {
		t.Fatal(err)
	}
	// docs/maintainers.md quotes these counts.
	got := ReplayBuilds(builds, ExcuseKnown, OzoneJudgedFrom)
	if counts, want := [3]float64{got.Excused.Of, got.Excused.Hits, got.Green.Hits}, [3]float64{86, 38, 35}; counts != want {
		t.Errorf("the red, excused and green builds are %v, want %v", counts, want)
	}
}
