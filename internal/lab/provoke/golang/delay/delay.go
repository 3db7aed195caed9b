// Package delay is compiled into the user's tests, where package sites has put calls to it. It reads the trial's plan,
// and sleeps at the sites that the plan names or notes those that a survey visits.
//
// It is compiled under the user's own go directive, so it keeps to the language of Go 1.12. It starts no goroutine.
// It takes no lock and uses no atomics either, since those would order the user's goroutines and hide their races from
// the race detector. So two goroutines that reach a site in the same instant may be counted as one.
package delay

import (
	"reflect"
	"runtime"
	"syscall"
	"time"
)

// A site is the state of one place at which a delay can be injected.
type site struct {
	// isWatched says that a visit must be delayed or noted.
	isWatched bool
	by        time.Duration
	times     int
	visits    int
}

var (
	// sites is indexed by the numbers that the calls pass.
	sites []site
	// hasStarted says that the test has started. Until then, only init functions, TestMain and other tests run.
	hasStarted bool
)

// Start is called as the test starts. Visits are counted anew, so that those of earlier code use no delay up.
//
//go:norace
func Start() {
	hasStarted = true
	for i := range sites {
		sites[i].visits = 0
	}
}

// At holds the calling goroutine up, if the plan says so.
func At(id int) {
	if sites[id].isWatched {
		sleep(visit(id))
	}
}

// Longer returns the duration of a timer, with the site's delay added.
// A timer that is due as it is set is never late, and nor are the fake timers of package synctest.
func Longer(id int, d time.Duration) time.Duration {
	if !sites[id].isWatched || d < time.Microsecond || hasFakeClock() {
		return d
	}
	longer := d + visit(id)
	if longer < d {
		return d // The sum has overflowed.
	}
	return longer
}

// Callback returns a function that starts late, if the plan says so.
func Callback(id int, f func()) func() {
	if !sites[id].isWatched {
		return f
	}
	return func() {
		At(id)
		f()
	}
}

// Goroutine takes a pointer to the function that a go statement is about to call, and makes that start late if the plan
// says so. The function keeps its type, so the statement's arguments need no change.
func Goroutine(id int, pointer interface{}) {
	if !sites[id].isWatched {
		return
	}
	by := visit(id)
	if by == 0 {
		return
	}

	variable := reflect.ValueOf(pointer).Elem()
	f := reflect.ValueOf(variable.Interface())
	variable.Set(reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
		sleep(by)
		if f.Type().IsVariadic() {
			return f.CallSlice(args)
		}
		return f.Call(args)
	}))
}

// visit counts a visit to a watched site, notes the first one, and returns how long this one is to be delayed.
//
//go:norace
func visit(id int) time.Duration {
	s := &sites[id]
	earlier := s.visits
	s.visits++
	if earlier == 0 {
		note(id, hasStarted)
	}
	if earlier >= s.times {
		return 0
	}
	return s.by
}

func sleep(d time.Duration) {
	if d == 0 {
		return
	}
	if !hasFakeClock() {
		time.Sleep(d)
		return
	}

	// A sleep would move the fake clock, and synctest.Wait would take the goroutine for one that is blocked.
	end := realNow().Add(d)
	for realNow().Before(end) {
		runtime.Gosched()
	}
}

// hasFakeClock reports whether the goroutine is in a bubble of package synctest, whose clock starts in the year 2000.
func hasFakeClock() bool {
	offset := time.Until(realNow())
	return offset > time.Hour || offset < -time.Hour
}

func realNow() time.Time {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now) // It fails only for a bad pointer.
	return time.Unix(0, now.Nano())
}
