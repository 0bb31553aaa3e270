package datasets

import _ "github.com/prefbook/prefbook/internal/testenv"
