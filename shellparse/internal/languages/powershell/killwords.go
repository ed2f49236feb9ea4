package powershell

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill,terminate,stop-process,spps,stop-computer,restart-computer,win32shutdown"
