package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// Version is raised only by a change that an earlier release would misread. Users commit their recipes, so each must still open.
	Version = 1
	// maxFileBytes is far above the size of any recipe.
	maxFileBytes = 1 << 20
)

// ErrNoRecipe says that a file is something else than a recipe.
var ErrNoRecipe = errors.New("is no recipe")

// Write saves the recipe, and makes its folder if that is missing.
func (r Recipe) Write(path string) error {
	r.Version = Version
	text := bytes.NewBufferString("# This makes a flaky test fail on demand: `flakeodds run --recipe FILE`.\n" +
		"# To prove a fix with it: `flakeodds prove --base REF --recipe FILE`.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(r), encoder.Close(), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

// decoderTerms matches what the YAML decoder says of itself and of our types.
var decoderTerms = regexp.MustCompile(`yaml: |unmarshal errors:| in type recipe\.\w+`)

// plainerTerms put what the decoder says of the commonest mistakes into words that name the remedy.
var plainerTerms = []struct {
	said  *regexp.Regexp
	plain string
}{
	{regexp.MustCompile(`cannot unmarshal !!\w+ (\x60[^\x60]*\x60) into time\.Duration`), "$1 is no length of time, which is written as in `25ms`"},
	{regexp.MustCompile(`field (\S+) not found`), "there is no key `$1`"},
	{regexp.MustCompile(`found character that cannot start any token|found a tab character[a-z ]*`), "it has a tab for an indent, or a sign that needs quotes"},
}

func describeMistake(err error) string {
	mistake := strings.Join(strings.Fields(decoderTerms.ReplaceAllString(err.Error(), "")), " ")
	for _, term := range plainerTerms {
		mistake = term.said.ReplaceAllString(mistake, term.plain)
	}
	return mistake
}

// Read reads a recipe, and checks every part of it.
func Read(path string) (Recipe, error) {
	const remedy = "give a file that `flakeodds reproduce` wrote"
	text, err := readAtMost(path, maxFileBytes)
	if err != nil {
		return Recipe{}, fmt.Errorf("cannot read the recipe (%w); %s", err, remedy)
	}

	// The version is read first, because a later one may have keys that this release does not know.
	var header struct{ Version int }
	err = yaml.Unmarshal(text, &header)
	if header.Version > Version {
		return Recipe{}, fmt.Errorf("a later flakeodds made %s; upgrade", path)
	}
	isDamaged := err != nil && bytes.Contains(text, []byte("version:"))
	if header.Version < 1 && !isDamaged {
		return Recipe{}, fmt.Errorf("%s %w; %s", path, ErrNoRecipe, remedy)
	}

	var r Recipe
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err = decoder.Decode(&r); err == nil {
		err = r.check()
	}
	if err != nil {
		return Recipe{}, fmt.Errorf("%s: %s; mend that, or %s", path, describeMistake(err), remedy)
	}
	return r.completed(), nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	text, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MB", path, limit>>20)
	}
	return text, err
}

// DefaultTimes is how many of a site's visits are delayed, unless a recipe says otherwise.
const DefaultTimes = 5

// completed fills in what someone who writes a recipe by hand may leave out.
func (r Recipe) completed() Recipe {
	for i := range r.Delays {
		d := &r.Delays[i]
		d.Source = strings.TrimSpace(d.Source)
		if d.Times == 0 {
			d.Times = DefaultTimes
		}
		if d.Point == "" {
			d.Point = PointBefore
		}
	}
	if r.Cause == "" {
		r.Cause = r.Treatment.Cause(r.Test)
	}
	return r
}
