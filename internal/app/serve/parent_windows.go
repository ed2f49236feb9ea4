package serve

import "os"

// hasEnded is never needed, since nothing adopts an orphan.
func hasEnded(int) bool { return false }

func awaitEnd(parent int) {
	process, err := os.FindProcess(parent)
	if err == nil {
		_, err = process.Wait()
	}
	if err != nil {
		select {} // a parent that may not be watched leaves only the end of input
	}
}
