package analyzer

import (
	"regexp"
	"strings"
)

// A Cause is a common reason for flakiness.
type Cause string

// The causes.
const (
	CauseUnknown     Cause = "unknown"
	CauseConcurrency Cause = "concurrency"
	CauseResources   Cause = "resources"
	CauseNetwork     Cause = "network"
	CauseAsyncWait   Cause = "async-wait"
	CauseTime        Cause = "time"
	CauseOrder       Cause = "order"
)

// A Hint is a cause that a failure's own words suggest. It is a match of
// phrases, whose accuracy has not been measured.
type Hint struct {
	Cause Cause
	Line  string // that suggests it
}

// signs are tried in order: a refused connection often ends in a timeout too.
var signs = []struct {
	cause   Cause
	phrases *regexp.Regexp
}{
	{CauseConcurrency, regexp.MustCompile(`data race|race detected|deadlock|concurrent map|concurrentmodification|send on closed channel|close of closed channel|changed size during iteration|threadsanitizer`)},
	{CauseResources, regexp.MustCompile(`out ?of ?memory|cannot allocate memory|too many open files|no space left|address already in use|eaddrinuse|bindexception|emfile|used by another process|resource temporarily unavailable|database is locked|create (?:new )?native thread`)},
	{CauseNetwork, regexp.MustCompile(`connection (?:refused|reset|closed|timed out)|econn(?:refused|reset)|enotfound|no such host|unknownhost|broken pipe|socket hang up|socket(?:timeout)?exception|connectexception|i/o timeout|tls handshake|no route to host|network is unreachable|name resolution|bad gateway|service unavailable`)},
	{CauseAsyncWait, regexp.MustCompile(`timed out|time-?out(?:exception|error| of | after| exceeded| waiting|\s\d)|deadline exceeded|waiting for|condition (?:never|was not|not met)|staleelement|not (?:yet )?(?:ready|visible)\b`)},
	{CauseTime, regexp.MustCompile(`time ?zone|daylight|clock skew|(?:token|certificate) (?:has |is )?expired|midnight|expected.*\d\d:\d\d:\d\d.*(?:but|got|actual).*\d\d:\d\d:\d\d`)},
	{CauseOrder, regexp.MustCompile(`already (?:exists|registered|initiali[sz]ed)|alreadyexists|duplicate (?:key|entry)|unique constraint|(?:same|wrong|different) order|out of order`)},
}

func hintOf(f Failure) Hint {
	const lines = 12 // further down are frames, whose names would mislead
	text := strings.SplitN(strings.TrimPrefix(f.Type+": ", ": ")+f.Message+"\n"+f.Stack, "\n", lines+1)
	for _, sign := range signs {
		for _, line := range text[:min(len(text), lines)] {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "at ") && sign.phrases.MatchString(strings.ToLower(line)) {
				return Hint{sign.cause, line}
			}
		}
	}
	return Hint{Cause: CauseUnknown}
}
