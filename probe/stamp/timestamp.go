package stamp

import "time"

// A Timestamp is a time in NTP's format: 32 bits of seconds since 1900, which
// wrap in 2036, and 32 bits of fraction.
type Timestamp uint64

const unixEpoch = 2_208_988_800 // 1970, in seconds since 1900

// NewTimestamp returns t as a Timestamp.
func NewTimestamp(t time.Time) Timestamp {
	return timestamp(uint32(t.Unix()+unixEpoch), uint32(t.Nanosecond()))
}

func timestamp(seconds, nanoseconds uint32) Timestamp {
	return Timestamp(uint64(seconds)<<32 + uint64(nanoseconds)<<32/1e9)
}

// Sub returns t-u to the nearest nanosecond. It is right across the wrap, for
// times less than 68 years apart.
func (t Timestamp) Sub(u Timestamp) time.Duration {
	d := int64(t - u)
	seconds, fraction := d>>32, int64(uint32(d))
	return time.Duration(seconds*1e9 + (fraction*1e9+1<<31)>>32)
}

// fromPTP converts the other format that a reflector may choose, in which the
// low half counts nanoseconds since a whole second after 1970.
func (t Timestamp) fromPTP() Timestamp {
	return timestamp(uint32(t>>32)+unixEpoch, uint32(t))
}
