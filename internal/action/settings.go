package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/flakeodds/flakeodds/internal/config"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// maxCloneWait is how long git may take to get the settings file, where the API cannot.
const maxCloneWait = time.Minute

// A settingsFile is the default branch's settings file. That copy counts, so that a pull request cannot loosen its own bar.
type settingsFile struct {
	config.File
	// unread says why the file could not be had. It is not known then whether there is one.
	unread error
	// isMended says that the file has mistakes, and that the tested commit's copy has none.
	isMended bool
	// standIn holds values of the tested commit's copy, for the keys that a broken or unread file leaves open.
	standIn config.Values
}

// useSettings completes the inputs with the values of the settings file.
func (s *step) useSettings(values config.Values) {
	// A step that is told the tests' outcome may be all that turns its job red.
	if s.settings.isInDoubt("gate") && values["gate"] == "" && s.inputs.testOutcome != "" {
		values["gate"] = "true"
	}
	s.inputs.resolve(values)
	s.site.HistoryBranch = s.inputs.HistoryBranch
	s.site.HistoryURL = s.otherRepositoryURL()
	s.api.Author = s.inputs.CommentAuthor
}

// readSettings gets the settings file, and a stand-in for it if it is broken or cannot be read.
func (s *step) readSettings(ctx context.Context) settingsFile {
	var settings settingsFile
	settings.File, settings.unread = s.defaultBranchFile(ctx)

	var tested config.File
	if settings.unread != nil {
		// Without a readable copy in the checkout either, the defaults stand in.
		tested, _ = config.Load(s.workspace)
	} else if len(settings.Mistakes) > 0 {
		var err error
		tested, err = s.fileAt(ctx, s.testedCommit())
		settings.isMended = err == nil && len(tested.Mistakes) == 0
	}

	// A job's own commit could give any input anyway. A collected run may be a fork's, and must choose nothing.
	if s.followed == nil {
		settings.standIn = tested.Values
		// The default is the stricter value, so a doubt never lets more failures through.
		delete(settings.standIn, "excuse")
		// A change to the file alone must never send the history, or its token, to another place.
		delete(settings.standIn, historyRepositoryKey)
		if cmp.Or(s.inputs.HistoryRepository, settings.Values[historyRepositoryKey]) != "" {
			delete(settings.standIn, "history-branch")
		}
	}
	return settings
}

// defaultBranchFile asks the API, and else git, which has no share in the API's rate limit and outages.
func (s *step) defaultBranchFile(ctx context.Context) (config.File, error) {
	file, apiErr := s.fileAt(ctx, s.event.Repository.DefaultBranch)
	if apiErr == nil {
		return file, nil
	}

	ctx, cancel := context.WithTimeout(ctx, maxCloneWait)
	defer cancel()
	git := gitcmd.Git{Env: s.Env}.WithToken(s.site.URL, s.inputs.token)
	found, err := git.DefaultFile(ctx, s.site.URL, config.FilePaths())
	if err != nil {
		return config.File{}, apiErr
	}
	return config.Parse(found.Path, found.Text), nil
}

func (s *step) fileAt(ctx context.Context, ref string) (config.File, error) {
	path, text, err := s.api.FirstFile(ctx, config.FilePaths(), ref)
	return config.Parse(path, text), err
}

func (s *step) testedCommit() string {
	if s.followed != nil {
		return s.followed.Head.Commit
	}
	return s.Getenv("GITHUB_SHA")
}

// values returns the file's values, over those of its stand-in.
func (f settingsFile) values() config.Values {
	values := config.Values{}
	maps.Copy(values, f.standIn)
	maps.Copy(values, f.Values)
	return values
}

// cautiousValues is like values, for a step that can write and judge. Where the file may have
// asked for it, no failure's text is published, and a claim that is not fixed fails the step.
func (f settingsFile) cautiousValues() config.Values {
	values := f.values()
	if f.isInDoubt("failure-text") {
		values["failure-text"] = "false"
	}
	if f.isInDoubt("require-proof") {
		values["require-proof"] = "true"
	}
	return values
}

// isInDoubt reports whether the file may give a key a value that could not be read.
func (f settingsFile) isInDoubt(key string) bool {
	return f.unread != nil || f.MayHide(key)
}

// err says why the bar for claims is not known. It is nil for a sound file, and if there is none.
func (f settingsFile) err() error {
	if len(f.Mistakes) > 0 {
		return errors.New(onDefaultBranch(f.Mistakes[0]))
	}
	return f.unread
}

func onDefaultBranch(m config.Mistake) string { return "on the default branch, " + m.String() }

// isBroken reports whether the step must fail, because a mistake may have turned a gate or a proof off.
func (f settingsFile) isBroken() bool { return len(f.Mistakes) > 0 && !f.isMended }

// mayNameAnotherHistory reports whether the history may be on a branch that only an unreadable key names.
func (s *step) mayNameAnotherHistory() bool {
	const key = "history-branch"
	return s.settings.isInDoubt(key) && s.inputs.given[key] == "" && s.settings.values()[key] == ""
}

// logSettings tells of the file's faults at once, since they may be why the step ends early.
func (s *step) logSettings() {
	file := s.settings
	switch {
	case file.unread != nil:
		s.log.warning(file.unread.Error() + "; until that works, no claim is called fixed")
	case file.isMended:
		s.log.warning(file.err().Error() + "; this commit does not have that mistake, but no claim is called fixed until it is mended there")
	case file.isBroken():
		for _, mistake := range file.Mistakes[:min(len(file.Mistakes), maxAnnotations)] {
			s.log.error(onDefaultBranch(mistake))
		}
	case file.Path != "":
		s.log.info("using " + file.Path + " of the default branch")
	}
}

// reviewOwnCopy tells a pull request's author what its change to the settings file will do. It reads
// the checkout, which costs no API call, so a job without one says nothing.
func (s *step) reviewOwnCopy(notes *notes) {
	if s.followed != nil || s.event.PullRequest == nil || s.settings.unread != nil || s.settings.isBroken() {
		return
	}
	own, err := config.Load(s.workspace)
	if err != nil {
		notes.warn(err)
	}

	for _, mistake := range own.Mistakes[:min(len(own.Mistakes), maxAnnotations)] {
		place := map[string]string{"file": mistake.Path, "line": strconv.Itoa(mistake.Line)}
		text := fmt.Sprintf("%s; mend that before the merge, or this step will fail in every workflow", mistake)
		s.log.WithFieldsMap(place).Warningf("%s", oneLine(text))
	}
	if own.Path != "" && len(own.Mistakes) == 0 && !maps.Equal(own.Values, s.settings.Values) {
		s.log.Noticef("%s differs from the default branch's copy, which is the one in use; a change applies once it is merged", own.Path)
	}
}
