package probe

// A ring is a queue that allocates only when it is longer than ever before.
type ring[T any] struct {
	items      []T // its length is a power of two
	head, size int
}

func (r *ring[T]) at(i int) *T { return &r.items[(r.head+i)&(len(r.items)-1)] }

func (r *ring[T]) full() bool { return r.size == len(r.items) }

func (r *ring[T]) push(item T) {
	if r.full() {
		grown := make([]T, max(8, 2*r.size))
		for i := range r.size {
			grown[i] = *r.at(i)
		}
		r.items, r.head = grown, 0
	}
	r.size++
	*r.at(r.size - 1) = item
}

// pushWithin drops the first item if there would be more than limit.
func (r *ring[T]) pushWithin(limit int, item T) {
	if r.size == limit {
		r.dropFirst()
	}
	r.push(item)
}

func (r *ring[T]) dropFirst() { r.head, r.size = (r.head+1)&(len(r.items)-1), r.size-1 }
