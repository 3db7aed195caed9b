package hubtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"unicode/utf8"

	gh "github.com/google/go-github/v60/github"
)

// A Comment is one in the conversation of a pull request or an issue, or on a diff.
type Comment struct {
	ID    int64    `json:"id"`
	Body  string   `json:"body"`
	User  *gh.User `json:"user"`
	Path  string   `json:"path,omitempty"`
	Line  int      `json:"line,omitempty"`
	PR    int      `json:"-"`
	Edits int      `json:"-"`
}

// AddComment posts as someone else.
func (h *Hub) AddComment(pr int, login, body string) {
	h.Do(func() {
		h.Comments = append(h.Comments, &Comment{ID: h.newID(), Body: body, User: &gh.User{Login: &login}, PR: pr})
	})
}

// BotComments returns copies of the bot's comments on a pull request's conversation, or on its diff.
func (h *Hub) BotComments(pr int, onDiff bool) []Comment {
	var found []Comment
	h.Do(func() {
		for _, c := range h.comments(pr, onDiff) {
			if c.User.GetLogin() == Bot {
				found = append(found, *c)
			}
		}
	})
	return found
}

func (h *Hub) comments(pr int, onDiff bool) []*Comment {
	var found []*Comment
	for _, c := range h.Comments {
		isOnDiff := c.Path != ""
		if c.PR == pr && isOnDiff == onDiff {
			found = append(found, c)
		}
	}
	return found
}

// commentRoutes serves one kind of comment: "issues" for the conversation, or "pulls" for the diff.
func (h *Hub) commentRoutes(mux *http.ServeMux, kind string) {
	onDiff := kind == "pulls"
	h.rest(mux, "GET", "/"+kind+"/{pr}/comments", h.withConversation(func(w http.ResponseWriter, r *http.Request, p *Pull) {
		answer(w, http.StatusOK, page(h, w, r, h.comments(p.Number, onDiff)))
	}))
	h.rest(mux, "POST", "/"+kind+"/{pr}/comments", h.withConversation(func(w http.ResponseWriter, r *http.Request, p *Pull) {
		h.createComment(w, r, p, onDiff)
	}))
	h.rest(mux, "PATCH", "/"+kind+"/comments/{id}", h.withComment(editComment))
	h.rest(mux, "DELETE", "/"+kind+"/comments/{id}", h.withComment(h.deleteComment))
}

func (h *Hub) createComment(w http.ResponseWriter, r *http.Request, p *Pull, onDiff bool) {
	c, ok := readComment(w, r)
	if !ok {
		return
	}
	if onDiff && (p.Patches[c.Path] == "" || c.Line == 0) {
		Refuse(w, http.StatusUnprocessableEntity, "Validation Failed: line must be part of the diff")
		return
	}

	c.ID = h.newID()
	c.PR = p.Number
	c.User = &gh.User{Login: gh.String(Bot), Type: gh.String("Bot")}
	h.Comments = append(h.Comments, c)
	answer(w, http.StatusCreated, c)
}

func editComment(w http.ResponseWriter, r *http.Request, c *Comment) {
	if edit, ok := readComment(w, r); ok {
		c.Body = edit.Body
		c.Edits++
		answer(w, http.StatusOK, c)
	}
}

func (h *Hub) deleteComment(w http.ResponseWriter, _ *http.Request, c *Comment) {
	h.Comments = slices.DeleteFunc(h.Comments, func(other *Comment) bool { return other == c })
	w.WriteHeader(http.StatusNoContent)
}

// withComment gives a handler the comment that the request names, or answers 404.
func (h *Hub) withComment(handle func(http.ResponseWriter, *http.Request, *Comment)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id := int64(pathNumber(r, "id"))
		at := slices.IndexFunc(h.Comments, func(c *Comment) bool { return c.ID == id })
		if at < 0 {
			Refuse(w, http.StatusNotFound, "Not Found")
			return
		}
		handle(w, r, h.Comments[at])
	}
}

// readComment decodes a request's comment, or refuses it as GitHub would.
func readComment(w http.ResponseWriter, r *http.Request) (*Comment, bool) {
	var c Comment
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil || c.Body == "" || utf8.RuneCountInString(c.Body) > 65536 {
		Refuse(w, http.StatusUnprocessableEntity, "Validation Failed: body is too long (maximum is 65536 characters)")
		return nil, false
	}
	return &c, true
}
