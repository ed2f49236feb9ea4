// Package checkin lets a hook show the firewall of `guardctl run` which process is the agent's runtime.
//
// The message is a probe, signal 0, for a PID that cannot exist. The firewall sees who sent it;
// without a firewall the kernel just says that there is no such process.
package checkin

// PID is the target of the probe. It is far above the kernel's highest PID.
const PID = 0x7fff6763
