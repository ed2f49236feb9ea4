// Package suites holds the checks that need a whole Linux system. They run as root in the guest of .ci/guest.sh.
//
// A suite is a test in a file here with the build tag "guest". It has sh to run a command, and start to get
// a stand-in runtime in one of the situations. It leaves the guest as it found it, since the next run reuses it.
package suites
