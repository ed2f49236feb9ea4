package firewall

import "errors"

// ErrUnavailable is in every error that says why there can be no firewall.
var ErrUnavailable = errors.New("the signal firewall is unavailable")

// ErrNested says that this process is already inside the firewall of another `guardctl run`.
var ErrNested = errors.New("this process is already inside the firewall of another `guardctl run`, and Linux allows only one")
