// Package mmsg sends and reads batches of datagrams with one system call and
// no allocation. It holds the packet path's unsafe code.
//
// The calls never block, so they are made without telling Go's scheduler, which
// would otherwise wake its monitor thread for each of them.
package mmsg

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// header is the kernel's struct mmsghdr.
type header struct {
	unix.Msghdr
	length uint32
}

// A Message is one datagram. Before Send, the slices' lengths say what to send.
// Recv fills them up to their capacities and sets their lengths.
type Message struct {
	Addr    Addr
	Data    []byte
	Control []byte
	// Truncated is set by Recv if the datagram did not fit in Data.
	Truncated bool
}

// A Batch is a set of messages with their own buffers. It is not safe for
// concurrent use.
type Batch struct {
	Messages []Message
	headers  []header
	vectors  []unix.Iovec
	// stale counts the leading headers that are not set up for reading.
	stale int
}

// NewBatch returns n messages, each with buffers of the given sizes.
func NewBatch(n, dataSize, controlSize int) *Batch {
	b := &Batch{Messages: make([]Message, n), headers: make([]header, n), vectors: make([]unix.Iovec, n), stale: n}
	for i := range b.Messages {
		b.Messages[i] = Message{Data: make([]byte, dataSize), Control: make([]byte, controlSize)}
	}
	return b
}

// Send sends Messages[from:to] and returns how many left. The kernel stops at
// the first that fails, and tells why only if it was the very first.
func (b *Batch) Send(fd, from, to int) (int, error) {
	for i := from; i < to; i++ {
		m := &b.Messages[i]
		b.point(i, m.Addr.size(), m.Data, m.Control)
	}
	b.stale = max(b.stale, to)
	return call(unix.SYS_SENDMMSG, fd, b.headers[from:to], 0)
}

// Recv reads what is waiting into Messages, and returns how many it filled.
// With nothing waiting the error is unix.EAGAIN.
func (b *Batch) Recv(fd, flags int) (int, error) {
	for i := range b.stale {
		m := &b.Messages[i]
		b.point(i, unix.SizeofSockaddrInet6, m.Data[:cap(m.Data)], m.Control[:cap(m.Control)])
	}
	n, err := call(unix.SYS_RECVMMSG, fd, b.headers, flags)
	for i := range n {
		m, h := &b.Messages[i], &b.headers[i]
		m.Data, m.Control = m.Data[:h.length], m.Control[:h.Controllen]
		m.Truncated = h.Flags&unix.MSG_TRUNC != 0
	}
	b.stale = n
	return n, err
}

func (b *Batch) point(i int, addrSize uint32, data, control []byte) {
	v, h := &b.vectors[i], &b.headers[i]
	v.Base = unsafe.SliceData(data)
	v.SetLen(len(data))
	h.Name, h.Namelen = (*byte)(unsafe.Pointer(&b.Messages[i].Addr)), addrSize
	h.Iov, h.Iovlen = v, 1
	h.Control = unsafe.SliceData(control)
	h.SetControllen(len(control))
}

func call(trap uintptr, fd int, headers []header, flags int) (int, error) {
	n, _, errno := unix.RawSyscall6(trap, uintptr(fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(headers))), uintptr(len(headers)), uintptr(flags|unix.MSG_DONTWAIT), 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
