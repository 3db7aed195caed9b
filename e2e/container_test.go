package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// inContainer runs a prepared step in the image, with the runner's mounts and variables.
func inContainer(t *testing.T, p prepared, engine, image string) ran {
	t.Helper()
	options := []string{"--network=host", "-v", p.workspace + ":/github/workspace", "-v", p.files + ":/github/file_commands"}
	mounts := strings.NewReplacer(p.workspace, "/github/workspace", p.files, "/github/file_commands")
	for _, variable := range p.Env {
		if strings.HasPrefix(variable, "GITHUB_") || strings.HasPrefix(variable, "INPUT_") || strings.HasPrefix(variable, "FLAKEODDS_") {
			options = append(options, "--env", mounts.Replace(variable))
		}
	}
	ask := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), engine, args...).Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	args := slices.Concat([]string{"run", "--rm", "--workdir=/github/workspace"}, options, []string{image})
	if engine == "buildah" {
		// buildah run does not use the entry point by itself.
		entry := ask("inspect", "--type=image", `--format={{range .OCIv1.Config.Entrypoint}}{{.}} {{end}}`, image)
		args = slices.Concat([]string{"run", "--isolation=chroot", "--workingdir=/github/workspace"}, options,
			[]string{ask("from", "--pull-never", image), "--"}, strings.Fields(entry))
	}
	p.Cmd = exec.CommandContext(t.Context(), engine, args...)
	p.Stdout, p.Stderr = &bytes.Buffer{}, &bytes.Buffer{}
	return p.finish(p.Run())
}

func TestContainer(t *testing.T) {
	engine, image := os.Getenv("FLAKEODDS_ENGINE"), os.Getenv("FLAKEODDS_IMAGE")
	if engine == "" {
		t.Skip("needs the image, which .ci/container builds before it runs this test")
	}
	r := newRepo(t)
	files := map[string]string{}
	for i, report := range realReports(t, "main") {
		files["reports/"+strings.Repeat("0", i+1)+"/junit.xml"] = report
	}
	inContainer(t, r.push().prepare(files), engine, image).wantCode(0).says("Recorded 480 trials in 120 batches")

	claim := r.pushTo(r.open(1, "Wait for the flush", "Fixes-flake: TestFlush")).with("require-proof", "true")
	out := inContainer(t, claim.prepare(map[string]string{"reports/junit.xml": realReports(t, "fix")[0]}), engine, image)
	out.wantCode(1)
	out.wantVerdict("unproven")
	contains(t, out.summary, "is not shown fixed yet")
	contains(t, r.comment(1), "is not shown fixed yet")
}
