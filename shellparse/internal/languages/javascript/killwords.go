package javascript

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill,_kill"
