package state

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
)

// The file is the magic, a version, any number of entries, and a CRC-32 of all
// that. An entry is a name, an address and a blob, each after its length. All
// numbers are 32 bits, big-endian.
const (
	magic      = "probe state\n"
	version    = 1
	numberSize = 4
)

var (
	errDamaged = errors.New("it is damaged")
	errNewer   = errors.New("a newer release wrote it")
)

func encode(w io.Writer, blobs Blobs) error {
	sum := crc32.NewIEEE()
	w = io.MultiWriter(w, sum)
	if _, err := w.Write(binary.BigEndian.AppendUint32([]byte(magic), version)); err != nil {
		return err
	}
	keys := slices.SortedFunc(maps.Keys(blobs), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address))
	})
	var entry []byte
	for _, key := range keys {
		entry = entry[:0]
		for _, field := range [][]byte{[]byte(key.Name), []byte(key.Address), blobs[key]} {
			entry = append(binary.BigEndian.AppendUint32(entry, uint32(len(field))), field...)
		}
		if _, err := w.Write(entry); err != nil {
			return err
		}
	}
	return binary.Write(w, binary.BigEndian, sum.Sum32())
}

func decode(data []byte) (Blobs, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rest) < 2*numberSize {
		return nil, errDamaged
	}
	// Before the checksum, which a newer version may keep in another way.
	written := binary.BigEndian.Uint32(rest)
	if written > version {
		return nil, fmt.Errorf("%w (version %d)", errNewer, written)
	}
	end := len(data) - numberSize
	if written != version || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}

	blobs := Blobs{}
	for rest = rest[numberSize : len(rest)-numberSize]; len(rest) > 0; {
		var fields [3][]byte
		for i := range fields {
			if fields[i], rest, ok = cutField(rest); !ok {
				return nil, errDamaged
			}
		}
		// A copy, so that one blob that is kept does not keep the whole file.
		blobs[Key{string(fields[0]), string(fields[1])}] = bytes.Clone(fields[2])
	}
	return blobs, nil
}

func cutField(data []byte) (field, rest []byte, ok bool) {
	if len(data) < numberSize {
		return nil, nil, false
	}
	size, data := binary.BigEndian.Uint32(data), data[numberSize:]
	if uint64(size) > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size], data[size:], true
}
