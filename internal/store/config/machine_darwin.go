package config

func machineDir() string { return "/Library/Application Support/" + appName }
