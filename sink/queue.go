package sink

import (
	"sync"
	"time"
)

// A rank says how much a line matters. Under pressure the lowest goes first.
type rank int

const (
	sampleRank rank = iota
	summaryRank
	alertRank
	ranks
)

const (
	// linger is how long a line other than an alert waits for company, so that
	// the writer wakes ten times a second and not for every sample.
	linger = 100 * time.Millisecond
	// wakeAt is the backlog, in bytes, that is worth a wake-up of its own.
	wakeAt = 256 << 10
)

// Drops counts the lines that an output could not deliver.
type Drops struct{ Samples, Summaries, Alerts uint64 }

func (d Drops) String() string {
	return count(d.Samples, "sample") + ", " + count(d.Summaries, "summary line") + " and " + count(d.Alerts, "alert")
}

// A queue holds lines for one writer, within a limit in bytes. Lines leave in
// the order they came; a list for each rank makes dropping one as cheap as adding it.
type queue struct {
	limit int
	wake  chan struct{} // there may be lines to take

	mu      sync.Mutex
	lists   [ranks]lineList
	size    int
	count   uint64 // lines ever pushed
	timer   *time.Timer
	dropped [ranks]uint64
}

func newQueue(limit int) *queue {
	q := &queue{limit: limit, wake: make(chan struct{}, 1)}
	q.timer = time.AfterFunc(linger, q.signal)
	return q
}

func (q *queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// push adds a copy of text. To make room it drops the oldest lines of the
// lowest rank, which may be this very line.
func (q *queue) push(r rank, text []byte) {
	l := linePool.Get().(*line)
	l.text = append(l.text[:0], text...)

	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case r == alertRank, q.size < wakeAt && q.size+len(text) >= wakeAt:
		q.signal()
	case q.size == 0:
		q.timer.Reset(linger)
	}
	l.number = q.count
	q.count++
	q.lists[r].push(l)
	q.size += len(text)
	q.shed(q.limit)
}

// shed drops lines until at most limit bytes are left.
func (q *queue) shed(limit int) {
	for r := range ranks {
		for q.size > limit && q.lists[r].head != nil {
			q.remove(r)
			q.dropped[r]++
		}
	}
}

func (q *queue) remove(r rank) {
	l := q.lists[r].pop()
	q.size -= len(l.text)
	linePool.Put(l)
}

// A batch is lines that have left the queue, to be written as one.
type batch struct {
	text  []byte
	lines [ranks]uint64
}

// take refills b with the oldest lines: as many as fit in limit bytes, but at
// least one. It reports whether there was any.
func (q *queue) take(b *batch, limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	*b = batch{text: b.text[:0]}
	for q.size > 0 {
		var oldest *line
		var from rank
		for r := range ranks {
			if l := q.lists[r].head; l != nil && (oldest == nil || l.number < oldest.number) {
				oldest, from = l, r
			}
		}
		if len(b.text) > 0 && len(b.text)+len(oldest.text) > limit {
			break
		}
		b.text = append(b.text, oldest.text...)
		b.lines[from]++
		q.remove(from)
	}
	return len(b.text) > 0
}

// settle ends the account of a batch, which was either delivered or not.
func (q *queue) settle(b *batch, delivered bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !delivered {
		for r, n := range b.lines {
			q.dropped[r] += n
		}
	}
	b.lines = [ranks]uint64{}
}

// abandon counts all that is queued, and b, as dropped.
func (q *queue) abandon(b *batch) {
	q.settle(b, false)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shed(0)
	q.timer.Stop()
}

func (q *queue) drops() Drops {
	q.mu.Lock()
	defer q.mu.Unlock()
	return Drops{q.dropped[sampleRank], q.dropped[summaryRank], q.dropped[alertRank]}
}

type line struct {
	next   *line
	number uint64
	text   []byte
}

// linePool spares a steady flow all allocation, yet gives back the memory of a backlog.
var linePool = sync.Pool{New: func() any { return new(line) }}

type lineList struct{ head, tail *line }

func (list *lineList) push(l *line) {
	if list.head == nil {
		list.head = l
	} else {
		list.tail.next = l
	}
	list.tail = l
}

func (list *lineList) pop() *line {
	l := list.head
	list.head, l.next = l.next, nil
	return l
}
