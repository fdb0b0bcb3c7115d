package stamp

// What follows the base packet is a list of TLVs (RFC 8972, section 4): a byte
// of flags, a byte of type, two bytes of length, and the value.
const (
	tlvHeaderSize = 4
	tlvPadding    = 1

	// A sender sets flagUnrecognised, and a reflector that knows the type clears it.
	flagUnrecognised = 0x80
	flagMalformed    = 0x40
)

// Pad fills what follows the base packet with a padding TLV, or with zeros
// where the three bytes or fewer have no room for one. A buffer that is reused
// needs it only once.
func (c *Codec) Pad(packet []byte) {
	tlv := packet[c.size:]
	clear(tlv)
	if len(tlv) >= tlvHeaderSize {
		tlv[0], tlv[1] = flagUnrecognised, tlvPadding
		be.PutUint16(tlv[2:], uint16(len(tlv)-tlvHeaderSize))
	}
}

// answerTLVs sets the flags of a request's TLVs as its reply must have them.
// Only padding is recognised; the rest is echoed and marked as not understood.
func answerTLVs(tlvs []byte) {
	// Type 0 is reserved: it is the zero padding of a sender without TLVs.
	for len(tlvs) >= tlvHeaderSize && tlvs[1] != 0 {
		size := tlvHeaderSize + int(be.Uint16(tlvs[2:]))
		switch {
		case size > len(tlvs):
			tlvs[0] |= flagMalformed
			return
		case tlvs[1] == tlvPadding:
			tlvs[0] = 0
		default:
			tlvs[0] = flagUnrecognised
		}
		tlvs = tlvs[size:]
	}
}
