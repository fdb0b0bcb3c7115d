package mmsg

import (
	"iter"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Controls yields the header and the data of each control message.
func (m *Message) Controls() iter.Seq2[unix.Cmsghdr, []byte] {
	return func(yield func(unix.Cmsghdr, []byte) bool) {
		for rest := m.Control; len(rest) >= unix.SizeofCmsghdr; {
			header, data, next, err := unix.ParseOneSocketControlMessage(rest)
			if err != nil || !yield(header, data) {
				return
			}
			rest = next
		}
	}
}

// As reads a control message's data as the kernel struct T, such as
// unix.Timespec. It returns the zero T if the data is too short.
func As[T any](data []byte) (value T) {
	if len(data) >= int(unsafe.Sizeof(value)) {
		value = *(*T)(unsafe.Pointer(unsafe.SliceData(data)))
	}
	return value
}

// AppendControl appends a control message that holds the kernel struct value.
func AppendControl[T any](control []byte, level, kind int32, value T) []byte {
	size, start := int(unsafe.Sizeof(value)), len(control)
	for range unix.CmsgSpace(size) {
		control = append(control, 0)
	}
	header := (*unix.Cmsghdr)(unsafe.Pointer(&control[start]))
	header.Level, header.Type = level, kind
	header.SetLen(unix.CmsgLen(size))
	*(*T)(unsafe.Pointer(&control[start+unix.CmsgLen(0)])) = value
	return control
}
