package recipe

import "strconv"

// Place returns the site as "file:line".
func (s Site) Place() string { return s.File + ":" + strconv.Itoa(s.Line) }
