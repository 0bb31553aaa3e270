package recsys

import _ "github.com/prefbook/prefbook/internal/testenv"
