package journal

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func at(minute int) time.Time { return time.Date(2020, 1, 1, 0, minute, 0, 0, time.UTC) }

func numbered(n int) *Entry {
	return &Entry{ID: fmt.Sprintf("d_%04d", n), Time: at(n), Verdict: Allow, Tool: "Bash", Input: []byte(bash("ls"))}
}

// smallWriter rotates after every four entries, and keeps three segments.
func smallWriter(t testing.TB, dir string) *Writer {
	w := NewWriter(dir)
	w.segmentSize, w.keptSegments = 1000, 3
	t.Cleanup(func() { check(t, w.Close()) })
	return w
}

func write(t testing.TB, w *Writer, from, to int) {
	t.Helper()
	for n := from; n <= to; n++ {
		check(t, w.Append(numbered(n)))
	}
}

func open(t *testing.T, dir string) *View {
	t.Helper()
	v, err := Open(dir)
	check(t, err)
	t.Cleanup(v.Close)
	return v
}

func ids(entries iter.Seq[*Entry]) string {
	var all []string
	for e := range entries {
		all = append(all, strings.TrimLeft(e.ID, "d_0"))
	}
	return strings.Join(all, " ")
}

func expectIntact(t *testing.T, dir, want string) {
	t.Helper()
	result, err := Verify(dir, "")
	check(t, err)
	if got := ids(open(t, dir).Oldest(Filter{})); !result.Intact || got != want {
		t.Errorf("holds %q with problems %v; want %q", got, result.Problems, want)
	}
}

func edit(t *testing.T, path string, change func(text []byte) []byte) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, change(text), 0o600))
}

func holdLock(t *testing.T, dir string) (release func()) {
	file, err := create(filepath.Join(dir, headName), os.O_RDWR)
	check(t, err)
	if !tryLock(file) {
		t.Fatal("the lock is taken")
	}
	return func() { check(t, file.Close()) }
}

// fill sets every field, so that one which the encoder forgets is noticed.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("a \"b\"\n")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0))
		fill(v.Index(1))
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	}
}

func TestEveryFieldIsStored(t *testing.T) {
	var e Entry
	fill(reflect.ValueOf(&e).Elem())
	e.Time, e.Input = at(1).Add(5*time.Millisecond), []byte(`{"a":[1]}`)
	if got, err := Parse(e.Line()); err != nil || !reflect.DeepEqual(got, &e) || !IsEntry(e.Line()) {
		t.Errorf("got %+v, error %v; want %+v", got, err, e)
	}
}

func TestRotationBoundsTheJournalAndKeepsItsChain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gate", "journal")
	writers := []*Writer{smallWriter(t, dir), smallWriter(t, dir)}
	for n := 1; n <= 30; n++ {
		write(t, writers[n/7%2], n, n)
	}
	expectIntact(t, dir, "21 22 23 24 25 26 27 28 29 30")
	if got := ids(open(t, dir).Newest(Filter{Since: at(24)})); got != "30 29 28 27 26 25 24" {
		t.Errorf("newest first: %s", got)
	}
	check(t, filepath.Walk(filepath.Dir(dir), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestVerifyFindsDamageAndLaterEntriesDoNotHideIt(t *testing.T) {
	lines := func(segment int64, order ...int) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			edit(t, segmentPath(dir, segment), func(text []byte) (out []byte) {
				all := slices.Collect(bytes.Lines(text))
				for _, i := range order {
					out = append(out, all[i]...)
				}
				return out
			})
		}
	}
	replace := func(segment int64, from, to string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			edit(t, segmentPath(dir, segment), func(text []byte) []byte { return bytes.Replace(text, []byte(from), []byte(to), 1) })
		}
	}
	remove := func(segment int64) func(*testing.T, string) {
		return func(t *testing.T, dir string) { check(t, os.Remove(segmentPath(dir, segment))) }
	}
	reseal := func(segment int64) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			edit(t, segmentPath(dir, segment), func(text []byte) []byte {
				start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
				l, _ := linkOf(text[start:])
				line, _ := seal(numbered(99).appendBody(nil), l.seq, l.prev)
				return append(text[:start], line...)
			})
		}
	}
	for name, c := range map[string]struct {
		damage func(*testing.T, string)
		want   string
	}{
		"edited":         {replace(5, `"ls"`, `"rm"`), "05.jsonl:1: entry 5 was edited"},
		"made longer":    {replace(9, `"ls"`, `"ls -l"`), "09.jsonl:1: entry 9 was edited"},
		"made shorter":   {replace(9, `"ls"`, `""`), "09.jsonl:1: entry 9 was edited"},
		"CRLF":           {replace(1, "\n", "\r\n"), "01.jsonl:1: the line was changed: it ends in CRLF"},
		"empty line":     {replace(1, "\n", "\n\n"), "01.jsonl:2: the line is not a whole entry"},
		"middle line":    {lines(5, 0, 2, 3), "05.jsonl:2: entry 6 is missing before this line"},
		"first line":     {lines(1, 1, 2, 3), "entry 1 is missing"},
		"last line":      {lines(9, 0), "entry 10 is missing"},
		"repeated":       {lines(5, 0, 1, 1, 2, 3), "entry 6 is repeated"},
		"first segment":  {remove(1), "entries 1 to 4 are missing"},
		"middle segment": {remove(5), "entries 5 to 8 are missing"},
		"last segment":   {remove(9), "entries 9 to 10 are missing"},
		"resealed":       {reseal(5), "entry 9 does not follow"},
		"resealed last":  {reseal(9), "entry 10 is not the one|entry 11 does not follow"},
		"cut short": {func(t *testing.T, dir string) {
			edit(t, segmentPath(dir, 9), func(text []byte) []byte { return text[:len(text)-20] })
		}, "09.jsonl:2: the line is not a whole entry"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			w := smallWriter(t, dir)
			write(t, w, 1, 10)
			c.damage(t, dir)
			wants := strings.Split(c.want+"|"+c.want, "|")
			for _, want := range wants[:2] {
				result, err := Verify(dir, "")
				check(t, err)
				if result.Intact || len(result.Problems) != 1 || !strings.Contains(result.Problems[0].String(), want) {
					t.Errorf("got %v; want one problem, %q", result.Problems, want)
				}
				write(t, w, 11, 11)
			}
		})
	}
}

func TestAnAnchorFindsARewrittenJournal(t *testing.T) {
	dir := t.TempDir()
	w := smallWriter(t, dir)
	write(t, w, 1, 2)
	before, _ := Verify(dir, "")
	write(t, w, 3, 3)
	if result, _ := Verify(dir, before.Hash); !result.Intact {
		t.Error(result.Problems)
	}
	if runtime.GOOS == "windows" {
		check(t, w.Close())
	}
	check(t, os.RemoveAll(dir))
	write(t, w, 4, 5)
	expectIntact(t, dir, "4 5")
	if result, _ := Verify(dir, before.Hash); result.Intact {
		t.Error("the anchor was not missed")
	}
}

func TestAWriterStoppedAtAnyByteLeavesASoundJournal(t *testing.T) {
	dir := t.TempDir()
	write(t, smallWriter(t, dir), 1, 2)
	before, _ := Verify(dir, "")
	headText, _ := os.ReadFile(filepath.Join(dir, headName))
	text, _ := os.ReadFile(segmentPath(dir, 1))
	line, _ := seal(numbered(3).appendBody(nil), 3, before.Hash)
	for n := range len(line) + 1 {
		check(t, os.WriteFile(filepath.Join(dir, headName), headText, 0o600))
		check(t, os.WriteFile(segmentPath(dir, 1), slices.Concat(text, line[:n]), 0o600))
		want := "1 2"
		if n == len(line) {
			want = "1 2 3"
		}
		expectIntact(t, dir, want)
		w := smallWriter(t, dir)
		write(t, w, 4, 4)
		check(t, w.Close())
		expectIntact(t, dir, want+" 4")
	}
}

func TestALostHeadIsReportedThenRebuilt(t *testing.T) {
	dir := t.TempDir()
	w := smallWriter(t, dir)
	write(t, w, 1, 6)
	check(t, os.WriteFile(filepath.Join(dir, headName), []byte("junk"), 0o600))
	if result, _ := Verify(dir, ""); result.Intact {
		t.Error("a damaged head verifies")
	}
	write(t, w, 7, 7)
	expectIntact(t, dir, "1 2 3 4 5 6 7")
}

func TestAStuckLockLosesNothing(t *testing.T) {
	dir := t.TempDir()
	w := smallWriter(t, dir)
	write(t, w, 1, 1)
	release := holdLock(t, dir)
	write(t, w, 2, 4)
	expectIntact(t, dir, "1 2 3 4")
	if problem := Check(dir).Problem; problem == nil || !strings.Contains(problem.Error(), "3 decisions wait") {
		t.Errorf("health: %v", problem)
	}
	release()
	write(t, w, 5, 5)
	expectIntact(t, dir, "1 2 3 4 5")
	if result, _ := Verify(dir, ""); result.Entries != 5 || result.Waiting != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAWriterStoppedWhileAdmittingRepeatsNothing(t *testing.T) {
	dir := t.TempDir()
	w := smallWriter(t, dir)
	write(t, w, 1, 1)
	release := holdLock(t, dir)
	write(t, w, 2, 3)
	release()
	before, _ := Verify(dir, "")
	line, _ := seal(numbered(2).appendBody(nil), 2, before.Hash)
	edit(t, segmentPath(dir, 1), func(text []byte) []byte { return append(text, line...) })
	expectIntact(t, dir, "1 2 3")
	write(t, w, 4, 4)
	expectIntact(t, dir, "1 2 3 4")
}

func TestAFollowerSeesEachEntryOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "journal")
	v, w := open(t, dir), smallWriter(t, dir)
	expectNew := func(want string) {
		t.Helper()
		var err error
		v, err = v.Next()
		check(t, err)
		if got := ids(v.Oldest(Filter{})); got != want || v.Unreadable > 0 {
			t.Errorf("got %q and %d damaged lines; want %q", got, v.Unreadable, want)
		}
	}
	write(t, w, 1, 2)
	expectNew("1 2")
	expectNew("")
	write(t, w, 3, 6)
	edit(t, segmentPath(dir, 5), func(text []byte) []byte { return append(text, `{"v":1,"id":"d_torn`...) })
	expectNew("3 4 5 6")
	expectNew("")
	release := holdLock(t, dir)
	write(t, w, 7, 7)
	release()
	expectNew("7")
	write(t, w, 8, 13)
	expectNew("8 9 10 11 12 13")
	v.Close()
}

func TestRacingWritersKeepEveryEntry(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for i := range 8 {
		w := smallWriter(t, dir)
		w.segmentSize, w.keptSegments = 20_000, 100
		group.Go(func() {
			for n := range 200 {
				if err := w.Append(numbered(i*200 + n)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if result, _ := Verify(dir, ""); !result.Intact || int(result.Entries)+result.Waiting != 1600 {
		t.Errorf("got %+v", result)
	}
}

func TestANewerJournalIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	const newer = "intutic-gate journal 2 whatever comes\n"
	check(t, os.WriteFile(filepath.Join(dir, headName), []byte(newer), 0o600))
	_, openErr := Open(dir)
	_, parseErr := Parse([]byte(`{"v":2,"id":"d_1","time":5}`))
	for _, err := range []error{smallWriter(t, dir).Append(numbered(1)), openErr, parseErr, Check(dir).Problem} {
		if !errors.Is(err, ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	files, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(filepath.Join(dir, headName)); string(text) != newer || len(files) != 1 {
		t.Errorf("the head is now %q, among %v", text, files)
	}
}

func BenchmarkAppend(b *testing.B) {
	w, e := NewWriter(b.TempDir()), numbered(1)
	defer w.Close()
	for b.Loop() {
		check(b, w.Append(e))
	}
}
