// Package serve is the transport of `guardctl serve`: a line in, a line out, in order. It judges nothing.
package serve

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/guardctl/guardctl/internal/app/inspect"
)

// bufferBytes holds most lines whole.
const bufferBytes = 64 << 10

// Run writes what answer returns for each line of in. It returns when in ends or this process's parent does.
// The answer must be one whole line. It is asked for with the directory and environment that the line's caller has.
func Run(in io.Reader, out io.Writer, answer func(Line) []byte) error {
	runtime.GOMAXPROCS(1) // requests come one at a time, and waking another thread takes longer than most
	keepProcessesOpen()
	parent := os.Getppid()
	ended := make(chan error, 2)
	go func() {
		awaitEnd(parent)
		ended <- nil
	}()
	go func() { ended <- answerAll(in, out, answer, parent) }()
	return <-ended
}

func answerAll(in io.Reader, out io.Writer, answer func(Line) []byte, parent int) error {
	reader := bufio.NewReaderSize(in, bufferBytes)
	home, _ := os.Getwd()
	for {
		line, err := readLine(reader)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("cannot read a request: %w", err)
		case hasEnded(parent): // whatever has adopted this process is not the runtime
			return nil
		}
		leave := line.Caller.enter(home)
		reply := answer(line)
		leave()
		if _, err := out.Write(reply); err != nil {
			return fmt.Errorf("cannot write a decision: %w", err)
		}
		inspect.ReturnMemory()
	}
}
