//go:build linux

// Eater uses memory up. It refuses to run outside the guest.
//
//	eater grow                       one process grows by 40 MiB a second, without end
//	eater race                       the same, on every processor and as fast as the kernel allows
//	eater workers COUNT MIB SECONDS  start processes that each take MIB, and hold it for a time
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

func main() {
	if options, _ := os.ReadFile("/proc/cmdline"); !bytes.Contains(options, []byte("guardctl.guest")) {
		log.Fatal("this is not the guest")
	}
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "grow":
		for range time.Tick(100 * time.Millisecond) {
			take(4)
		}
	case len(args) == 1 && args[0] == "race":
		for range runtime.NumCPU() - 1 {
			go race()
		}
		race()
	case len(args) == 4 && args[0] == "workers":
		startWorkers(number(args[1]), args[2], args[3])
	case len(args) == 3 && args[0] == "worker":
		take(number(args[1]))
		fmt.Println()
		time.Sleep(time.Duration(number(args[2])) * time.Second)
	default:
		log.Fatal("usage: eater grow | race | workers COUNT MIB SECONDS")
	}
}

func race() {
	for {
		take(64)
	}
}

// take has the kernel fill the pages in, which is faster than any loop that touches them.
func take(mebibytes int) {
	_, err := syscall.Mmap(-1, 0, mebibytes<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE)
	if err != nil {
		log.Fatal(err)
	}
}

// startWorkers starts each when the last has its memory. Like `make -k`, it fails only at the end.
func startWorkers(count int, mebibytes, seconds string) {
	var workers []*exec.Cmd
	for range count {
		worker := exec.Command(os.Args[0], "worker", mebibytes, seconds)
		ready, _ := worker.StdoutPipe()
		if err := worker.Start(); err != nil {
			log.Fatal(err)
		}
		_, _ = ready.Read(make([]byte, 1))
		workers = append(workers, worker)
	}
	failed := 0
	for _, worker := range workers {
		if worker.Wait() != nil {
			failed++
		}
	}
	if failed > 0 {
		log.Fatalf("%d of %d workers failed", failed, count)
	}
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		log.Fatal(err)
	}
	return n
}
