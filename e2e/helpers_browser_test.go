package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// A browser is one tab of a real Chromium. It is driven through the DevTools protocol, over a pair of pipes.
// Every step waits for the browser's answer or event, and never for a length of time.
type browser struct {
	t        *testing.T
	commands io.Writer
	answers  *bufio.Reader
	session  string
	lastID   int
	// loads counts the pages that have finished loading.
	loads int
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("needs chromium on PATH, which .ci/run installs")
	}
	// Chromium's child processes may outlive it and go on writing, which would fail t.TempDir's clean-up.
	profile, err := os.MkdirTemp("", "flakeodds-chromium-")
	must(t, err)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile, "--remote-debugging-pipe",
	}
	// Chromium has no sandbox as root, or where user namespaces are restricted.
	if os.Geteuid() == 0 || os.Getenv("GITHUB_ACTIONS") != "" {
		args = append(args, "--no-sandbox")
	}

	itsInput, commands, err := os.Pipe()
	must(t, err)
	answers, itsOutput, err := os.Pipe()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "chromium", args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+profile)
	cmd.ExtraFiles = []*os.File{itsInput, itsOutput}
	must(t, cmd.Start())
	must(t, itsInput.Close())
	must(t, itsOutput.Close())
	t.Cleanup(func() {
		_ = commands.Close()
		_ = answers.Close()
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	})
	// This only keeps an event that never comes from hanging all the tests.
	must(t, answers.SetReadDeadline(time.Now().Add(5*time.Minute)))

	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	tab := decode[struct{ TargetID string }](t, b.call("Target.createTarget", `{"url": "about:blank"}`))
	attached := b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, tab.TargetID))
	b.session = decode[struct{ SessionID string }](t, attached).SessionID
	// The blank page must have loaded before loads are counted.
	b.eval(`document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done(true)))`)
	b.call("Page.enable", "{}")
	b.call("Runtime.enable", "{}")
	return b
}

type browserMessage struct {
	ID        int             `json:"id"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
}

// call sends a command and returns its result. The parameters and the result are JSON.
func (b *browser) call(method, params string) string {
	b.t.Helper()
	b.lastID++
	command, err := json.Marshal(browserMessage{ID: b.lastID, SessionID: b.session, Method: method, Params: []byte(params)})
	must(b.t, err)
	_, err = b.commands.Write(append(command, 0))
	must(b.t, err)
	for {
		if message := b.receive(); message.ID == b.lastID {
			return string(message.Result)
		}
	}
}

func (b *browser) receive() browserMessage {
	b.t.Helper()
	text, err := b.answers.ReadString(0)
	must(b.t, err)
	message := decode[browserMessage](b.t, text[:len(text)-1])
	if message.Error != nil || message.Method == "Runtime.exceptionThrown" {
		b.t.Fatalf("the browser says: %s", text)
	}
	if message.Method == "Page.loadEventFired" {
		b.loads++
	}
	return message
}

// load sends a command that loads a page, and waits for that page.
func (b *browser) load(method, params string) {
	b.t.Helper()
	before := b.loads
	b.call(method, params)
	for b.loads == before {
		b.receive()
	}
}

func (b *browser) open(path string) { b.load("Page.navigate", `{"url": `+quoted("file://"+path)+`}`) }

func (b *browser) reload() { b.load("Page.reload", "{}") }

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`, width, height))
}

// eval returns the value of a JavaScript expression as text. If that is a promise, it waits for it.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	asText := quoted("Promise.resolve(" + expression + ").then(String)")
	answer := b.call("Runtime.evaluate", `{"awaitPromise": true, "expression": `+asText+`}`)
	outcome := decode[struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}](b.t, answer)
	if outcome.ExceptionDetails != nil {
		b.t.Fatalf("%s threw %s", expression, outcome.ExceptionDetails)
	}
	return outcome.Result.Value
}

// paste puts text into the element that has the focus.
func (b *browser) paste(text string) { b.call("Input.insertText", `{"text": `+quoted(text)+`}`) }

func (b *browser) pressEnter() {
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}`)
	b.call("Input.dispatchKeyEvent", `{"type": "keyUp", "key": "Enter", "windowsVirtualKeyCode": 13}`)
}

// move does something that leads to another part of the page, and waits until the page has handled that.
func (b *browser) move(action func()) {
	b.t.Helper()
	b.eval(`void (window.moved = new Promise((done) => addEventListener("hashchange", done, {once: true})))`)
	action()
	b.eval("window.moved")
}

// quoted writes text as a string of JSON or JavaScript.
func quoted(text string) string {
	encoded, _ := json.Marshal(text) // Every string can be encoded.
	return string(encoded)
}
