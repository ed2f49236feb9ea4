// Package firewall keeps the processes in an agent's tree from signalling the protected ones, on Linux.
//
// Start launches the agent through two helpers. The stage loads a seccomp filter and becomes the agent.
// The supervisor stays outside the filter, in a session of its own, and answers the calls that the
// filter holds, for as long as any filtered process lives.
//
// A held call can fail with EINTR, which few programs expect of kill. So the filter itself passes every
// signal whose target cannot be protected. It holds those for the PIDs known at the start, and for a
// window of the next PIDs, where a launcher's child and the runtime's threads will be. The supervisor
// uses up the rest of the window before the agent's commands can get PIDs in it.
//
// Not restricted: writes to /proc and to cgroup files, F_SETOWN, terminal input, requests to daemons
// outside the tree, anything that a protected process does, kill with the ID of a thread that began
// after the window, and a program that changes a descriptor or its group while its call is held.
package firewall
