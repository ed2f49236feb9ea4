package doctor

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/guardctl/guardctl/internal/system/kernel"
)

// checkService goes by the proof that the service made when it started, since a probe must enrol nothing.
func checkService() Check {
	status, err := kernel.ReadStatus()
	check := Check{Area: Kernel, Name: "service"}
	check.Detail = fmt.Sprintf("on (%s): it refused a stand-in's signal when it started; your sessions covered: %d", status.Mechanism, len(status.Runtimes))
	switch {
	case runtime.GOOS != "linux":
		return check.or(errors.New("the kernel service needs Linux"), Unavailable, kernelFix())
	case errors.Is(err, kernel.ErrAbsent):
		return check.or(err, Unavailable, "the hook works without it; to stop hidden signals too: sudo guardctl install --kernel")
	}
	return check.or(err, Warning, "until it is back, the kernel refuses nothing: sudo systemctl restart guardctl")
}
