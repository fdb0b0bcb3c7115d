package recorder

import (
	"bytes"
	"compress/gzip"

	"probe/sink"
)

// A compressor takes a megabyte once used, so it is kept only while busy.
type compressor struct {
	member bytes.Buffer
	zip    *gzip.Writer
	lines  *sink.Writer
}

// compress returns a gzip member of the clip's lines, valid until the next call.
// Members that follow each other read as one file, which is whole after every save.
func (c *compressor) compress(clip clip, origin *sink.Origin) []byte {
	if c.zip == nil {
		c.zip, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
		c.lines = sink.NewWriter(c.zip)
	}
	c.member.Reset()
	c.zip.Reset(&c.member)
	for s := range clip.samples(origin) {
		c.lines.Sample(s)
	}
	// Writes to memory do not fail.
	_ = c.lines.Flush()
	_ = c.zip.Close()
	return c.member.Bytes()
}
