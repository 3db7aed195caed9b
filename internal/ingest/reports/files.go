package reports

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"iter"
	"os"
	"runtime"
	"sync"

	"github.com/flakeodds/flakeodds/internal/ingest/junit"
)

// A parsedFile is a file with its report, or with the reason why it has none.
type parsedFile struct {
	foundFile
	junit.Report
	fingerprint junit.Fingerprint
	bytes       int64
	contentHash uint64
	// repeatsOthers says that results were taken out, because other reports hold the same trials.
	repeatsOthers bool
	digest        []byte
	saved         []Batch // saved is set in place of the report, for a file that [Save] wrote.
	err           error
	// isLeftUnread says that a worker has left a large file until its turn comes.
	isLeftUnread bool
}

// Each worker remembers the cases that it has seen, so more than maxWorkers cost memory and gain little.
const maxWorkers = 4

// largeFileBytes is the size from which a report may take much of the memory, so that only one is read at a time.
const largeFileBytes = 16 << 20

func isLarge(f foundFile, o Options) bool {
	info, err := os.Stat(resolve(o.Dir, f.path()))
	return err == nil && info.Size() >= largeFileBytes
}

// readAll reads files in parallel, a few ahead of the caller, and yields them in order.
func readAll(ctx context.Context, files []foundFile, o Options) iter.Seq[parsedFile] {
	return func(yield func(parsedFile) bool) {
		ctx, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()

		// The files are dealt to the workers in turn, and collected in the same turn.
		workers := make([]chan parsedFile, min(runtime.GOMAXPROCS(0), maxWorkers, len(files)))
		for w := range workers {
			workers[w] = make(chan parsedFile, 1)
			running.Go(func() {
				reader := junit.NewReader(o.TrustNames)
				for i := w; i < len(files); i += len(workers) {
					f := parsedFile{isLeftUnread: true}
					if !isLarge(files[i], o) {
						f = readOne(reader, files[i], o)
					}
					select {
					case workers[w] <- f:
					case <-ctx.Done():
						return
					}
				}
			})
		}

		largeReader := junit.NewReader(o.TrustNames)
		for i := range files {
			select {
			case r := <-workers[i%len(workers)]:
				if r.isLeftUnread {
					r = readOne(largeReader, files[i], o)
				}
				if !yield(r) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

func readOne(reader *junit.Reader, f foundFile, o Options) parsedFile {
	r := parsedFile{foundFile: f}
	file, err := os.Open(resolve(o.Dir, f.path()))
	if err != nil {
		r.err = unreadable(err)
		return r
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		r.bytes = info.Size()
	}
	if r.bytes > junit.MaxFileBytes {
		const remedy = "have the runner leave out the output of passing tests"
		r.err = fmt.Errorf("over the limit of %d GiB for a report; %s", junit.MaxFileBytes>>30, remedy)
		return r
	}

	start := bufio.NewReaderSize(file, len(savedStart))
	if isSaved(start) && !o.Mixed {
		r.saved, r.err = loadSaved(start)
		return r
	}

	var hash maphash.Hash
	hash.SetSeed(contentSeed)
	in := io.TeeReader(io.LimitReader(start, junit.MaxFileBytes), &hash)
	sum := sha256.New()
	if o.Digests {
		in = io.TeeReader(in, sum)
	}
	r.Report, err = reader.Read(in)
	r.fingerprint = reader.Fingerprint()
	r.contentHash = hash.Sum64()
	if o.Digests {
		r.digest = sum.Sum(nil)
	}
	if f.retried {
		r.excuseEarlierTry()
	}
	r.err = unreadable(err)
	return r
}

// unreadable adds a remedy to an error of the file system, and returns any other as it is.
func unreadable(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read it (%w); check that it is a file and that this user may read it", failed.Err)
	}
	return err
}
