//go:build !darwin && !windows

package config

func machineDir() string { return "/etc/" + appName }
