// Package firewall keeps the processes in an agent's tree from signalling the protected ones, on Linux.
//
// Start launches the agent through two helpers. The stage loads a seccomp filter and becomes the agent.
// The supervisor stays outside the filter, in a session of its own, and answers the calls that the
// filter holds, for as long as any filtered process lives. StartEnrolled has the kernel service do all that
// instead, and nothing below applies to it.
//
// A held call can fail with EINTR, which few programs expect of kill. So the filter itself passes every
// signal whose target cannot be protected. A filter sees only numbers, and cannot be changed once loaded.
// If the launched program is the runtime, the numbers are exactly those of the protected processes.
// If it may be a launcher, they include a window of the next PIDs, where its child will be. Once commands
// have begun, the supervisor steers the kernel's next PID past the window, so that they get none in it.
//
// Not restricted: writes to /proc and to cgroup files, F_SETOWN, terminal input, requests to daemons
// outside the tree, anything that a protected process does, kill with the ID of a thread or a later process
// outside the window, and a program that changes a descriptor or its group while its call is held.
package firewall
