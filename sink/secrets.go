package sink

import "regexp"

// withoutSecrets cuts each URL in text down to its scheme and host. A webhook's
// token is in its path or its query, and a password comes before the host.
func withoutSecrets(text string) string {
	text = regexp.MustCompile(`://[^\s/]*@`).ReplaceAllString(text, "://")
	return regexp.MustCompile(`(://[^\s/?]+)[/?]\S+`).ReplaceAllString(text, "$1/...")
}
