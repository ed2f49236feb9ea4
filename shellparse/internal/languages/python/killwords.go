package python

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill,killpg,pthread_kill,pidfd_send_signal,send_signal,terminate,terminateprocess,sigqueue,tgkill"
