package sessiontest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Session) state() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.status
}

func (s *Session) describe(id string) string {
	status, archived := s.state(), "null"
	if status == "archived" {
		status, archived = "terminated", `"2027-01-02T11:00:00Z"`
	}
	return fmt.Sprintf(`{"id":%q,"type":"session","status":%q,"archived_at":%s,"updated_at":%q,"agent":%s,"resources":%s}`,
		id, status, archived, time.Now().Format(time.RFC3339),
		cmp.Or(s.options.Agent, `{"name":"coder","multiagent":null,"tools":`+GatedTools+`}`), cmp.Or(s.options.Resources, "[]"))
}

func getSession(w http.ResponseWriter, r *http.Request, s *Session) {
	fmt.Fprint(w, s.describe(r.PathValue("id")))
}

func (s *Server) listSessions(w http.ResponseWriter, r *http.Request, _ *Session) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var items []string
	for id, session := range s.sessions {
		if slices.Contains(r.URL.Query()["statuses[]"], session.state()) {
			items = append(items, session.describe(id))
		}
	}
	fmt.Fprintf(w, `{"data":[%s],"next_page":null}`, strings.Join(items, ","))
}

// listEvents filters each page after cutting it, so a page before the last can be empty.
func (s *Server) listEvents(w http.ResponseWriter, r *http.Request, session *Session) {
	query := r.URL.Query()
	limit, _ := strconv.Atoi(cmp.Or(query.Get("limit"), "1000"))
	since, _ := time.Parse(time.RFC3339, query.Get("created_at[gte]"))
	session.mutex.Lock()
	history := session.history
	session.mutex.Unlock()

	at, step := slices.IndexFunc(history, func(e record) bool { return !e.at.Before(since) }), 1
	if query.Get("order") == "desc" {
		at, step = len(history)-1, -1
	}
	if page, err := strconv.Atoi(query.Get("page")); err == nil {
		at = page
	}
	var items []string
	more := func() bool { return at >= 0 && at < len(history) }
	for ; more() && limit > 0; at, limit = at+step, limit-1 {
		if e := history[at]; !e.at.Before(since) && (!query.Has("types[]") || slices.Contains(query["types[]"], e.kind)) {
			items = append(items, e.json)
		}
	}
	next := "null"
	if more() {
		next = strconv.Quote(strconv.Itoa(at))
	}
	s.mutex.Lock()
	s.listed += len(items)
	s.mutex.Unlock()
	fmt.Fprintf(w, `{"data":[%s],"next_page":%s}`, strings.Join(items, ","), next)
}
