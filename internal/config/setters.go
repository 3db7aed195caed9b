package config

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
)

// A setter checks a setting's text, and stores its value. Its error says what is wanted.
type setter func(s *Settings, text string) error

// setBool returns the setter of the field that is true or false.
func setBool(field func(*Settings) *bool) setter {
	return func(s *Settings, text string) error {
		isTrue := strings.EqualFold(text, "true")
		if !isTrue && !strings.EqualFold(text, "false") {
			return errors.New("want true or false")
		}
		*field(s) = isTrue
		return nil
	}
}

// setLimit returns the setter of a field that is a count.
func setLimit(field func(*Settings) *int) setter {
	return func(s *Settings, text string) error {
		limit, err := strconv.Atoi(text)
		if err != nil || limit < 0 {
			return errors.New("want a whole number of 0 or more, such as 5")
		}
		*field(s) = limit
		return nil
	}
}

func setReports(s *Settings, text string) error {
	s.Reports = Lines(text)
	return nil
}

func setTestCommands(s *Settings, text string) error {
	s.TestCommands = Lines(text)
	return nil
}

func setCommentAuthor(s *Settings, text string) error {
	s.CommentAuthor = text
	return nil
}

func setProveLabel(s *Settings, text string) error {
	s.ProveLabel = text
	return nil
}

func setArtifacts(s *Settings, text string) error {
	names, err := reports.ParseNamePattern(text)
	s.Artifacts = names
	return err
}

func setConditions(s *Settings, text string) error {
	s.Conditions = analyzer.Conditions{}
	// `conditions: ${{ toJSON(matrix) }}` is a natural thing to write.
	if strings.HasPrefix(text, "{") || text == "null" {
		return Matrix(s.Conditions, text)
	}
	for _, line := range Lines(text) {
		if err := addConditions(s.Conditions, line); err != nil {
			return err
		}
	}
	return nil
}

func setComment(s *Settings, text string) error {
	s.Comment = strings.ToLower(text)
	switch s.Comment {
	case "auto", "always", "never":
		return nil
	default:
		return errors.New("want auto, always or never")
	}
}

func setExcuse(s *Settings, text string) error {
	s.ExcuseKnown = strings.EqualFold(text, "known")
	if !s.ExcuseKnown && !strings.EqualFold(text, "quarantined") {
		return errors.New("want quarantined or known")
	}
	return nil
}

func setHistoryBranch(s *Settings, text string) error {
	s.HistoryBranch = text
	return history.CheckBranch(text)
}

// ownerAndName matches a repository's name on GitHub, and nothing that could lead to another host or path.
var ownerAndName = regexp.MustCompile(`^\w[\w-]*/\.*[\w-][\w.-]*$`)

func setHistoryRepository(s *Settings, text string) error {
	if !ownerAndName.MatchString(text) || strings.HasSuffix(text, ".git") {
		return errors.New("want the owner/name of a repository on the same server, such as acme/test-history, and no URL")
	}
	s.HistoryRepository = text
	return nil
}

func setKeepMonths(s *Settings, text string) error {
	months, err := strconv.Atoi(text)
	if err != nil || months < 1 {
		return errors.New("want a whole number of months, such as 12")
	}
	s.KeepMonths = months
	return nil
}

func setConfidence(s *Settings, text string) error {
	confidence, err := Share(text)
	if err != nil || confidence < 0.5 || confidence > 0.999999 {
		return errors.New("want a share of at least 0.5 and below 1, such as 0.95 or 99%")
	}
	s.Options.Confidence = confidence
	return nil
}

func setWindow(s *Settings, text string) error {
	days, err := strconv.Atoi(text)
	if err != nil || days < 1 || days > 36500 {
		return errors.New("want a whole number of days from 1 to 36500, such as 90")
	}
	s.Options.Window = time.Duration(days) * 24 * time.Hour
	return nil
}

func setMaxRate(s *Settings, text string) error {
	rate, err := Rate(text)
	s.Options.MaxRate = rate
	return err
}

func setIgnoreConditions(s *Settings, text string) error {
	if strings.Contains(text, "=") {
		return errors.New("want keys without values, such as shard,job")
	}
	keys := strings.Fields(strings.ReplaceAll(text, ",", " "))
	// The list must not be nil even if it is empty, since nil stands for the default list.
	s.Options.IgnoreConditions = append([]string{}, keys...)
	return nil
}

func setRepeatCorrelation(s *Settings, text string) error {
	correlation, err := Share(text)
	if err != nil {
		return errors.New("want a number from 0 to 1, such as 0.1")
	}
	s.Options.RepeatCorrelation = &correlation
	return nil
}
