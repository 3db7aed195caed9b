//go:build linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

type triedPlan struct {
	Violation                int
	Cut, Heal, Outcome, File string
}

type explored struct {
	Untried int
	Plans   []triedPlan
}

// failures describes each plan under which the workload did not pass.
func (e explored) failures() []string {
	var all []string
	for _, p := range e.Plans {
		if p.Outcome != "passed" {
			all = append(all, fmt.Sprint(p.Violation, " ", p.Cut, " ", p.Heal, " ", p.Outcome))
		}
	}
	return all
}

// builtCluster builds the three-node program of testdata/programs, in a git repository.
func builtCluster(t *testing.T) string {
	t.Helper()
	dir := unpackProgram(t, "cluster")
	// A stripped binary is quicker to link and to commit.
	program(t, dir, goEnv(t), "go", "build", "-ldflags=-s -w", "-o", "node").wantCode(0)
	commitAll(t, dir)
	return dir
}

// proveReplay compares the work tree with main under a plan's fault.
func proveReplay(t *testing.T, dir, plan string) exit {
	t.Helper()
	return flakeodds(t, dir, nil, "prove", "--base", "main", "--seed", "1", "--", binary, "partition", "replay", plan)
}

// A stale read that needs a network fault is found, replayed, recorded, and then proven fixed.
func TestPartitionStory(t *testing.T) {
	t.Parallel()
	dir := builtCluster(t)

	// Mining finds the values that the nodes keep equal, and keeps the user's earlier list.
	write(t, dir, map[string]string{"cluster.invariants": "# edited\n"})
	mined := flakeodds(t, dir, nil, "partition", "mine", "cluster.yml", "-n", "1").wantCode(0)
	mined.says("4 invariants", "the earlier list is now cluster.invariants.old1")
	list := read(t, dir, "cluster.invariants")
	contains(t, list,
		"a.log.index == b.log.index == c.log.index # 2 violations", `b.metrics.index{of="a } b"} == c.`, "a.file == b.file #")
	lacks(t, list, "probes", "version", "wait")

	// Exploring finds two failing plans. Cutting node a off works only if the proxy finds out that a is the one that dials.
	write(t, dir, map[string]string{
		"chosen": "a.log.index == c.log.index\na.log.index == b.log.index == c.log.index # the same moments\n",
	})
	out := flakeodds(t, dir, nil, "partition", "explore", "cluster.yml", "--invariants", "chosen", "--out", "plans", "--format", "json")
	got := decode[explored](t, out.wantCode(1).stdout)
	equal(t, "the failures", fmt.Sprint(got.failures()), "[2 a never failed 2 c never failed]")
	plan := got.Plans[5].File
	contains(t, read(t, dir, plan), "invariant: a.log.index == c.log.index", `a.log.index: "2"`, `c.log.index: "1"`,
		"heal: never", "from: a\n    to: c", "GET /append", "c is stale")
	contains(t, read(t, dir, strings.Replace(plan, ".yml", ".log", 1)), "== c\nlistening")

	// A replay fails every time, and its trials can be recorded.
	trials := filepath.Join(t.TempDir(), "trials")
	replayed := flakeodds(t, dir, nil, "partition", "replay", plan, "-n", "2", "--out", trials)
	replayed.wantCode(1).says("2/2", "c is stale", "flakeodds prove --base main --recipe plans/")
	r := newRepo(t)
	r.cli("record", trials, "--commit", "c", "--branch", "main").wantCode(0).says("2 trials")
	r.cli("explain", "cut c off at violation 2").wantCode(0).says("c is stale")

	// The fix is proven, though the base lacks the plan's file and fails every time.
	write(t, dir, map[string]string{"policy": "careful"})
	proof := flakeodds(t, dir, nil, "prove", "--base", "main", "--recipe", plan)
	proof.wantCode(0).says("is fixed", "failed 5/5 under a network fault", "passed 5/5", "nothing more is needed")
}

// A replay proves a fix only if the base fails because of the plan's cut, and the head passes under that same cut.
func TestReplaysThatProveNothing(t *testing.T) {
	slow(t, "it starts a cluster some thirty times")
	t.Parallel()
	dir := builtCluster(t)
	write(t, dir, map[string]string{"chosen": "a.log.index == c.log.index\n"})
	out := flakeodds(t, dir, nil, "partition", "explore", "cluster.yml", "--invariants", "chosen", "--out", "plans", "--format", "json")
	plans := decode[explored](t, out.wantCode(1).stdout).Plans
	plan := plans[slices.IndexFunc(plans, func(p triedPlan) bool { return p.Cut == "c" && p.Outcome == "failed" })].File

	working := read(t, dir, "cluster.yml")
	setWorkload := func(workload string) {
		write(t, dir, map[string]string{"cluster.yml": strings.Replace(working, "./node work $(cat policy)", workload, 1)})
	}
	replayOnce := func() exit { return flakeodds(t, dir, nil, "partition", "replay", plan, "-n", "1") }

	// Nothing is fixed yet.
	proveReplay(t, dir, plan).wantCode(1).says("not fixed", "try another fix")

	// The base fails before it gets to the replay.
	write(t, dir, map[string]string{"policy": "careful"})
	guarded := "grep -q careful policy && " + binary + " partition replay " + plan
	flakeodds(t, dir, nil, "prove", "--base", "main", "--seed", "1", "--", "sh", "-c", guarded).wantCode(3).says("not under the plan's cut")

	// An added write moves the moment of the cut.
	setWorkload("./node early")
	replayOnce().wantCode(1).says("has 3 violations now", "c is stale")

	// A node crashes.
	setWorkload("./node crash")
	replayOnce().wantCode(3).says("node a crashed (exit status 4)")

	// The moment for the cut never comes.
	setWorkload("echo")
	proveReplay(t, dir, plan).wantCode(1).says("has 0 violations now", "explore again")

	// The base is simply broken.
	setWorkload("exit 1")
	hubtest.Git(t, dir, nil, "commit", "--quiet", "-m", "broken", "cluster.yml")
	write(t, dir, map[string]string{"cluster.yml": working})
	proveReplay(t, dir, plan).wantCode(3).says("on the base", "fails with no fault too")
}

// This test is here, apart from the others of its kind, because partition's tests need Linux.
func TestReleasedJSONOfPartitionIsKept(t *testing.T) {
	slow(t, "it starts a cluster a dozen times")
	t.Parallel()
	fields := &fieldList{t: t}
	dir := builtCluster(t)
	write(t, dir, map[string]string{"chosen": "a.log.index == c.log.index\n"})
	partition := func(line string) string {
		args := strings.Fields("partition " + line + " --format json")
		stdout := flakeodds(t, dir, nil, args...).stdout
		fields.add("partition-"+args[1], stdout)
		return stdout
	}

	partition("mine cluster.yml -n 1")
	// The cluster would wait for ever under a random cut, so its workload is run only in the control.
	for _, strategy := range []string{"random", "random-message"} {
		onlyOnce := fmt.Sprintf("workload: mkdir %s || exit 0; ", strategy)
		write(t, dir, map[string]string{"once.yml": strings.Replace(read(t, dir, "cluster.yml"), "workload: ", onlyOnce, 1)})
		partition("explore once.yml --controls 1 -n 1 --strategy " + strategy)
	}
	found := partition("explore cluster.yml --controls 1 --invariants chosen --until-fail --out plans")
	plans := decode[explored](t, found).Plans
	partition("replay " + plans[len(plans)-1].File + " -n 1 --out trials")
	fields.addTrialFiles("partition-replay", filepath.Join(dir, "trials"))
	fields.keepsRelease("partition")
}

// The bundled example finds a real system's known fault: Redis loses an acknowledged write in a failover.
func TestPartitionOnRedis(t *testing.T) {
	slow(t, "it starts Redis for every plan")
	t.Parallel()
	for _, name := range []string{"redis-server", "redis-cli", "bash"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is not installed; .ci/run installs it", name)
		}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../examples/partition")))

	// However slow the machine, no heartbeat moves the offset and no wait runs out.
	const cluster = "redis-failover.yml"
	patient := strings.Replace(read(t, dir, cluster), "--hz", "--repl-ping-replica-period 3600 --repl-timeout 7200 --hz", 1)
	write(t, dir, map[string]string{cluster: patient})
	env := []string{"PATIENCE=5000"}

	const invariant = "primary.master_repl_offset == replica.master_repl_offset"
	flakeodds(t, dir, env, "partition", "mine", cluster, "-n", "1").wantCode(0).says(invariant)
	write(t, dir, map[string]string{"redis-failover.invariants": invariant})
	out := flakeodds(t, dir, env, "partition", "explore", cluster, "--controls", "1", "--until-fail")
	out.wantCode(1).says("at violation 2 of", "the acknowledged write is lost")
}

// sleepers is a cluster whose every command leaves a process, and notes its id.
const sleepers = `
ports: [LINK, TARGET]
nodes:
  a: {command: 'sleep 600 & echo $! >>pids; echo $$ >>pids; wait'}
  b: {command: 'env -i setsid sleep 600 & echo $! >daemon; sleep 600'}
links: [{from: a, to: b, listen: $LINK, target: $TARGET}]
variables: [{command: 'sleep 0.06; test -s pids -a -s daemon && echo 1'}]
setup: sleep 600 & echo $! >>pids
workload: sleep 600 & echo $! >>pids; touch started; eval "$THEN"
cleanup: echo done >cleaned
timeout: 10m
`

// exploreSleepers starts to explore that cluster, and returns once its workload has come to the given command.
func exploreSleepers(t *testing.T, then string) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, map[string]string{"cluster.yml": sleepers, "cluster.invariants": "a.value == b.value"})
	cmd := newCommand(t, dir, []string{"THEN=" + then}, binary, "partition", "explore", "cluster.yml")
	must(t, cmd.Start())
	awaitFile(t, dir, "started")
	return cmd
}

// awaitSleepers waits for the end of every process that the cluster noted.
func awaitSleepers(t *testing.T, dir string) {
	t.Helper()
	pids := strings.Fields(read(t, dir, "pids"))
	equal(t, "the processes", len(pids), 4)
	for _, pid := range append(pids, read(t, dir, "daemon")) {
		awaitEnd(t, pid)
	}
}

// However partition ends, none of the cluster's processes is left running.
func TestPartitionStopsWhatItStarts(t *testing.T) {
	t.Parallel()
	t.Run("an error", func(t *testing.T) {
		t.Parallel()
		cmd := exploreSleepers(t, "echo no luck; exit 1")
		finish(t, cmd, cmd.Wait()).wantCode(3).says(
			"cluster.yml:9: the workload fails with no fault (exit code 1: no luck)", "cluster.yml:7: this probe is slow")
		equal(t, "the clean-up's file", read(t, cmd.Dir, "cleaned"), "done\n")
		awaitSleepers(t, cmd.Dir)
	})

	t.Run("Ctrl-C", func(t *testing.T) {
		t.Parallel()
		cmd := exploreSleepers(t, "wait")
		must(t, cmd.Process.Signal(os.Interrupt))
		finish(t, cmd, cmd.Wait()).wantCode(3)
		equal(t, "the clean-up's file", read(t, cmd.Dir, "cleaned"), "done\n")
		awaitSleepers(t, cmd.Dir)
	})

	t.Run("a kill", func(t *testing.T) {
		t.Parallel()
		cmd := exploreSleepers(t, "wait")
		must(t, cmd.Process.Kill())
		finish(t, cmd, cmd.Wait())
		// A killed flakeodds cannot look for a daemon that has left its process group, so the test ends that one.
		program(t, cmd.Dir, nil, "sh", "-c", "kill $(cat daemon)").wantCode(0)
		awaitSleepers(t, cmd.Dir)
	})
}

// If a node's port is taken, partition must not send its workload to whatever listens there.
func TestPartitionLeavesAnotherServerAlone(t *testing.T) {
	t.Parallel()
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	dir := t.TempDir()
	write(t, dir, map[string]string{"cluster.yml": strings.Replace(sleepers, "$TARGET", server.Addr().String(), 1)})
	flakeodds(t, dir, nil, "partition", "mine", "cluster.yml").wantCode(3).says("cluster.yml:6:", "address already in use")
	if _, err := os.Stat(filepath.Join(dir, "pids")); err == nil {
		t.Error("a node was started")
	}
}
