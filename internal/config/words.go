package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

var boolean = scalar("bool", func(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, errors.New("want true or false")
	}
	return on, nil
})

func oneOf[V ~string](kind string, choices ...V) syntax[V] {
	return scalar(kind, func(text string) (V, error) {
		if choice := V(strings.ToLower(text)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("want one of %s", join(choices, ", "))
	})
}

// listOf is a TOML array, or text with commas, of at least one element.
func listOf[V any](element syntax[V]) syntax[[]V] {
	return syntax[[]V]{
		kind: element.kind,
		parse: func(in input) ([]V, error) {
			items := in.items()
			if text, ok := in.value.(string); ok {
				items = nil
				for word := range strings.SplitSeq(text, ",") {
					items = append(items, input{value: word})
				}
			}
			if len(items) == 0 {
				return nil, errors.New("the list is empty")
			}
			return parseAll(items, element.parse)
		},
		format: func(list []V) string { return join(list, ",") },
	}
}

func join[V any](list []V, separator string) string {
	words := make([]string, len(list))
	for i, value := range list {
		words[i] = fmt.Sprint(value)
	}
	return strings.Join(words, separator)
}

// displayName may hold any character: it is for each output to keep it text.
var displayName = syntax[string]{kind: "name", parse: input.verbatim}.checkedBy(checkText)

func checkText(text string) error {
	switch {
	case len(text) > maxTextBytes:
		return fmt.Errorf("%d bytes are over the limit of %d", len(text), maxTextBytes)
	case !utf8.ValidString(text):
		return errors.New("the text is not UTF-8")
	case strings.ContainsRune(text, 0):
		return errors.New("the text has a NUL character")
	}
	return nil
}

var ipAddress = scalar("address", func(text string) (netip.Addr, error) {
	if text == "" {
		return netip.Addr{}, nil
	}
	addr, err := netip.ParseAddr(text)
	if err != nil || addr.IsMulticast() {
		return addr, errors.New("want an IP address of this host; to name an interface, set interface")
	}
	return addr.Unmap(), nil
})

var interfaceName = scalar("name", func(text string) (string, error) { return text, checkInterface(text) })

// checkInterface applies the kernel's rule for names. The interface need not
// exist yet.
func checkInterface(name string) error {
	const maxBytes = 15
	if len(name) > maxBytes || strings.ContainsAny(name, "/: ") || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("an interface's name has at most %d bytes, and no space, slash or colon", maxBytes)
	}
	return nil
}

var listenAddress = scalar("address", func(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	_, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("want an address and a port, such as 127.0.0.1:9862, or :9862 for every address")
	}
	return text, nil
})
