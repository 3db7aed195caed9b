package history

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const (
	formatFolder = "v1"
	eventsPath   = formatFolder + "/events.jsonl"
	stampPath    = ".drawn"
	monthLayout  = "2006-01"
)

// A file is one blob of the fetched commit. Its blob is empty if it does not exist.
type file struct {
	path, blob string
	number     int // of a page
}

// A tree is the files of the fetched commit.
type tree struct {
	events, stamp file
	volumes       []volumeFiles // oldest first
	newer         string        // the folder of a later format, if there is one
}

type volumeFiles struct {
	month          string
	tests, batches []file // in page order
}

var (
	pagePath  = regexp.MustCompile(`^v1/(\d{4}-\d{2})/(tests|batches)/(\d{6})\.jsonl$`)
	laterPath = regexp.MustCompile(`^(v(?:[2-9]|[1-9]\d+))/`)
)

func pageName(month, kind string, number int) string {
	return fmt.Sprintf("%s/%s/%s/%06d.jsonl", formatFolder, month, kind, number)
}

// listTree reads the fetched commit's files, and refuses what is not a history.
func (s *Store) listTree(ctx context.Context) error {
	out, err := s.git.Output(ctx, "ls-tree", "-r", "-z", s.tip)
	if err != nil {
		return err
	}
	t := &s.tree
	for entry := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		_, blob, isBlob := strings.Cut(about, " blob ")
		if !isBlob {
			continue
		}
		f := file{path: path, blob: blob}
		if page := pagePath.FindStringSubmatch(path); page != nil {
			f.number, _ = strconv.Atoi(page[3])
			t.addPage(page[1], page[2], f)
			continue
		}
		switch later := laterPath.FindStringSubmatch(path); {
		case path == eventsPath:
			t.events = f
		case path == stampPath:
			t.stamp = f
		case later != nil:
			t.newer = later[1]
		}
	}
	switch {
	case out == "" || t.events.blob != "" || len(t.volumes) > 0:
		return nil
	case t.newer != "":
		return fmt.Errorf("%s holds no history that this flakeodds can read: its %s folder is a newer format, or something else; upgrade flakeodds, or choose another history branch", s.where(), t.newer)
	default:
		return fmt.Errorf("%s holds other files and no flakeodds history, so it is left alone; choose another history branch", s.where())
	}
}

// addPage relies on git listing paths in order.
func (t *tree) addPage(month, kind string, f file) {
	if len(t.volumes) == 0 || t.volumes[len(t.volumes)-1].month != month {
		t.volumes = append(t.volumes, volumeFiles{month: month})
	}
	if v := &t.volumes[len(t.volumes)-1]; kind == "tests" {
		v.tests = append(v.tests, f)
	} else {
		v.batches = append(v.batches, f)
	}
}

// readFiles streams the files' contents to each, in order. The bytes are good only during the call.
func (s *Store) readFiles(ctx context.Context, files []file, each func(f file, content []byte)) error {
	if len(files) == 0 {
		return nil
	}
	var request strings.Builder
	for _, f := range files {
		request.WriteString(f.blob + "\n")
	}
	pipeOut, pipeIn := io.Pipe()
	defer pipeOut.Close()
	go func() {
		pipeIn.CloseWithError(s.git.Stream(ctx, strings.NewReader(request.String()), pipeIn, "cat-file", "--batch", "--buffer"))
	}()
	out := bufio.NewReader(pipeOut)
	var content []byte
	for _, f := range files {
		var blob string
		var size int
		if _, err := fmt.Fscanf(out, "%s blob %d\n", &blob, &size); err != nil {
			return fmt.Errorf("cannot read %s from %s: %w", f.path, s.where(), err)
		}
		content = append(content[:0], make([]byte, size+1)...) // with the line end that git adds
		if _, err := io.ReadFull(out, content); err != nil {
			return fmt.Errorf("cannot read %s from %s: %w", f.path, s.where(), err)
		}
		each(f, content[:size])
	}
	_, err := io.Copy(io.Discard, out) // waits for git to end
	return err
}

func (s *Store) readFile(ctx context.Context, f file) ([]byte, error) {
	if f.blob == "" {
		return nil, nil
	}
	var content []byte
	err := s.readFiles(ctx, []file{f}, func(_ file, b []byte) { content = b })
	return content, err
}
