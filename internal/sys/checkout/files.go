package checkout

import (
	"context"
	"strings"
)

// Root returns the top of the work tree, or "" if there is no repository.
func (w Workspace) Root(ctx context.Context) string { return w.repository.Root(ctx) }

// Files lists the files of HEAD from the top, even those that a sparse checkout leaves out. If paths are given, it lists only those.
func (w Workspace) Files(ctx context.Context, paths ...string) ([]string, error) {
	listed, err := w.repository.git.Output(ctx, append([]string{"ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD", "--"}, paths...)...)
	return strings.FieldsFunc(listed, func(char rune) bool { return char == 0 }), err
}

// Text returns a file as HEAD has it. A partial clone may lack it.
func (w Workspace) Text(ctx context.Context, path string) (string, error) {
	return w.repository.git.Output(ctx, "cat-file", "blob", "HEAD:"+path)
}
