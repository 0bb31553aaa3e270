package jupyter

import "regexp"

// These match the password in PostgreSQL's two forms of address. They stop at a quotation mark or a
// backslash, so that a notebook's JSON stays valid.
var (
	passwordInURL     = regexp.MustCompile(`(postgres(?:ql)?://[^\s:/"\\]*:)[^\s"\\]+@`)
	passwordAsKeyword = regexp.MustCompile(`(?i)(password=)(?:'[^'"\\]*'|[^\s"\\&` + "`]+)")
)

// hidePasswords masks databases' passwords in a copy of a notebook that others may see, or in a message.
func hidePasswords(text string) string {
	text = passwordInURL.ReplaceAllString(text, "${1}***@")
	return passwordAsKeyword.ReplaceAllString(text, "${1}***")
}
