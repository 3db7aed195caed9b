package issues

import (
	"regexp"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
)

// maxOwners is as many assignees as GitHub allows an issue.
const maxOwners = 10

// CODEOWNERS may also give e-mail addresses, which can be neither assigned nor mentioned.
var (
	user       = regexp.MustCompile(`^@[\w-]+$`)
	userOrTeam = regexp.MustCompile(`^@[\w-]+(/[\w.-]+)?$`)
)

// ownersOf returns the owners of some tests, each once.
func ownersOf(standings []Standing) []string {
	var tests []analyzer.Summary
	for _, s := range standings {
		tests = append(tests, s.Summary)
	}
	return incident.Owners(tests)
}

// usersOf returns the logins of those owners who can be assigned.
func usersOf(standings []Standing) []string {
	var logins []string
	for _, owner := range ownersOf(standings) {
		if user.MatchString(owner) && len(logins) < maxOwners {
			logins = append(logins, owner[1:])
		}
	}
	return logins
}
