package worktree_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// shell runs a script in a folder, and returns what it printed.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = hubtest.Env()
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

// stateOf describes everything below a folder by its mode, and its text or target.
func stateOf(t *testing.T, root string) map[string]string {
	t.Helper()
	state := map[string]string{}
	must(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		must(t, err)
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			text, _ := os.ReadFile(name)
			content = string(text)
		}
		state[strings.TrimPrefix(name, root)] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return state
}

func wantState(t *testing.T, root string, want map[string]string) {
	t.Helper()
	got := stateOf(t, root)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		if got[name] != want[name] {
			t.Errorf("%s is %.80q, want %.80q", name, got[name], want[name])
		}
	}
}

func copyOf(t *testing.T, root string) worktree.Checkout {
	t.Helper()
	root, err := filepath.EvalSymlinks(root)
	must(t, err)
	copied, err := worktree.Copy(t.Context(), root, hubtest.Env())
	must(t, err)
	t.Cleanup(copied.Remove)
	return copied
}

func TestACopyRunsWhatTheWorkTreeRunsAndCannotChangeIt(t *testing.T) {
	root, _ := newRepository(t, "sha1")
	shell(t, root, `
		git tag v1
		git init -q ../lib && git -C ../lib commit -q --allow-empty -m lib
		git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib
		printf '.env\ndata/\nnode_modules/\n.venv/\n' >> .gitignore
		echo new > sub/job; echo 'echo ran' > untracked.sh; chmod +x untracked.sh; echo A=1 > .env; echo own > lib/file
		ln -s "$PWD/sub/job" absolute; ln -s sub/job relative; mkfifo pipe
		mkdir -p data .venv node_modules/dep node_modules/@own node_modules/.cache locked
		echo small > data/state; dd if=/dev/null of=data/model bs=1048576 seek=60 2>/dev/null
		touch .venv/pyvenv.cfg locked/file; chmod 555 locked
		echo dep > node_modules/dep/index.js; ln -s ../../sub node_modules/@own/sub`)
	t.Cleanup(func() { must(t, os.Chmod(filepath.Join(root, "locked"), 0o755)) })
	status := shell(t, root, "git status --porcelain sub untracked.sh .env")
	before := stateOf(t, root)

	copied := copyOf(t, root)
	for script, want := range map[string]string{
		"./untracked.sh; cat sub/job .env lib/file data/state node_modules/dep/index.js": "ran\nnew\nA=1\nown\nsmall\ndep",
		"git status --porcelain sub untracked.sh .env":                                   status,
		"git describe --tags; git branch --show-current; git -C lib log --format=%s":     "v1\nmain\nlib",
		"find .venv data node_modules/dep -type l | sort":                                ".venv\ndata/model\nnode_modules/dep",
	} {
		if got := shell(t, copied.Dir, script); got != want {
			t.Errorf("%s gives %q, want %q", script, got, want)
		}
	}

	shell(t, copied.Dir, `
		mkdir node_modules/.cache
		for file in absolute relative .env lib/file data/state data/new node_modules/@own/sub/job node_modules/.cache/a; do echo x > $file; done
		git commit -qam trial; git -C lib add file`)
	copied.Remove()
	wantState(t, root, before)
	if _, err := os.Stat(copied.Dir); err == nil {
		t.Error("the copy is left")
	}
}

func TestAFolderNeedsNoCommitToBeCopied(t *testing.T) {
	for _, setup := range []string{"true", "git init -q", "echo 'gitdir: gone' > .git"} {
		root := t.TempDir()
		shell(t, root, setup+"; echo text > file")
		if got := shell(t, copyOf(t, root).Dir, "cat file"); got != "text" {
			t.Errorf("after %s, the copy has %q", setup, got)
		}
	}
}

func TestASnapshotUndoesATrial(t *testing.T) {
	root := t.TempDir()
	outside := t.TempDir()
	shell(t, outside, "echo theirs > file")
	shell(t, root, `
		mkdir -p gone/deep swapped empty node_modules
		for file in edited deleted mode replaced gone/deep/file swapped/file Cargo.toml; do echo old > $file; done
		touch -t 202001010000 edited; ln -s edited link; ln -s `+outside+` out`)
	before := stateOf(t, root)
	outsideBefore := stateOf(t, outside)
	snapshot, err := worktree.TakeSnapshot(t.Context(), root, t.TempDir())
	must(t, err)

	for range 2 {
		shell(t, root, `
			echo new > edited; rm -r deleted gone swapped replaced link; rmdir empty; chmod 700 mode
			ln -s `+outside+` swapped; ln -s `+outside+`/file replaced; ln -s mode link; ln -s `+outside+` new-link
			mkdir -p made/locked; touch made/locked/file; chmod 500 made/locked .`)
		must(t, snapshot.Restore())
		wantState(t, root, before)
		wantState(t, outside, outsideBefore)
	}

	shell(t, root, "mkdir target __pycache__; touch target/a __pycache__/a node_modules/a")
	withCaches := stateOf(t, root)
	must(t, snapshot.Restore())
	wantState(t, root, withCaches)
}
