// Package option writes users' text into build options, where it must stay one word.
package option

import "strings"

// Each returns a flag once for each value, such as -I for each folder, ready to be joined to other options.
func Each(flag string, values ...string) string {
	var text strings.Builder
	for _, value := range values {
		// A backslash escapes only a quote or a space, so final ones stay outside the quotes, and a tab ends the word.
		body := strings.TrimRight(value, `\`)
		text.WriteString("\t" + flag + ` "` + strings.NewReplacer(`"`, `\"`, " ", `\ `).Replace(body) + `"` + value[len(body):] + "\t")
	}
	return text.String()
}
