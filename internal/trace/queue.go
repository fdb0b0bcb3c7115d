package trace

import "sort"

// A queue is a slice that reuses the room left by what is popped off its front.
type queue[T any] struct {
	all  []T
	head int
}

func (q *queue[T]) items() []T { return q.all[q.head:] }

func (q *queue[T]) len() int { return len(q.all) - q.head }

func (q *queue[T]) front() *T { return &q.all[q.head] }

func (q *queue[T]) pop() { q.head++ }

func (q *queue[T]) push(v T) {
	if len(q.all) == cap(q.all) && q.head >= q.len() {
		q.all, q.head = q.all[:copy(q.all, q.items())], 0
	}
	q.all = append(q.all, v)
}

// insert puts v before the first item that comes after it. Recordings are
// nearly in order, so that is seldom far from the back.
func (q *queue[T]) insert(v T, after func(*T) bool) {
	q.push(v)
	items := q.items()
	if last := len(items) - 1; last > 0 && after(&items[last-1]) {
		at := sort.Search(last, func(i int) bool { return after(&items[i]) })
		copy(items[at+1:], items[at:])
		items[at] = v
	}
}
