package analyzer

// A Provocation says how a paired run brought a test's failure about, and what came of it.
// It may come from a fork, so its text is only ever shown as text.
type Provocation struct {
	// Cause is the kind of provocation: a recipe's cause such as "timing" or "order", or else "network" or "regression-test".
	Cause string `json:"cause,omitempty"`
	// Where lists what was acted on, such as "cache.go:254", a test's name or "TZ=Asia/Tokyo".
	Where []string `json:"where,omitempty"`
	// DelayMs is the delay, in milliseconds, at which the old code failed. It is 0 if nothing was delayed.
	DelayMs float64 `json:"delay_ms,omitempty"`
	// Unseen says that no failure was on record with which to compare the provoked one.
	Unseen bool `json:"unseen,omitempty"`

	// Reservation is what kept the new code's passes from proving a fix, and is empty if nothing did. It is one of
	// [CaveatMarginWidened], [CaveatSiteGone], [CaveatSearchUnfinished] and [CaveatOtherFailure].
	Reservation string `json:"reservation,omitempty"`
	// WidenedToMs is the delay, in milliseconds, at which the new code fails, if the margin only widened.
	WidenedToMs float64 `json:"widened_to_ms,omitempty"`
}
