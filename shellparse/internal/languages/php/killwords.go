package php

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "posix_kill"
