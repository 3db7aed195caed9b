package delay

import (
	"encoding/json"
	"os"
	"time"
)

// BeforeTest is the thread under which a survey notes a visit that came before the test started.
const BeforeTest = "before-test"

// A place is a site as plans and notes give it.
type place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Point  string `json:"point"`
	Thread string `json:"thread,omitempty"`
}

// A plan holds what this package needs of the file that package adapter writes.
type plan struct {
	Notes   string `json:"notes"`
	Surveys bool   `json:"surveys"`
	Delays  []struct {
		place
		Ms    float64 `json:"ms"`
		Times int     `json:"times"`
	} `json:"delays"`
}

var (
	places   []place
	isSurvey bool
	notes    *os.File
)

// Load reads the trial's plan. A generated file of this package calls it, with the JSON of all the sites in their order.
func Load(table string) {
	must(json.Unmarshal([]byte(table), &places))
	sites = make([]site, len(places))

	// A test may start its own binary again, with a bare environment or as another user.
	text, err := os.ReadFile(os.Getenv("FLAKEODDS_PLAN"))
	if err != nil {
		return
	}
	var p plan
	must(json.Unmarshal(text, &p))
	notes, err = os.OpenFile(p.Notes, os.O_WRONLY|os.O_APPEND, 0)
	must(err)

	isSurvey = p.Surveys
	for id, each := range places {
		sites[id].isWatched = p.Surveys
		for _, d := range p.Delays {
			if d.place == each {
				sites[id] = site{isWatched: true, by: time.Duration(d.Ms * float64(time.Millisecond)), times: d.Times}
			}
		}
	}
}

func note(id int, isInTest bool) {
	visited := places[id]
	if isSurvey && !isInTest {
		visited.Thread = BeforeTest
	}
	// A note that is lost makes a passing trial void, whereas a panic would count as the test's failure.
	line, _ := json.Marshal(map[string]place{"site": visited})
	_, _ = notes.Write(append(line, '\n'))
}

func must(err error) {
	if err != nil {
		panic("flakeodds: " + err.Error())
	}
}
