package watchdog_test

func platformStandIn(string) func([]string) error { return nil }
