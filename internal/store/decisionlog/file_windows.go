package decisionlog

import (
	"io/fs"
	"os"
)

// keepPrivate has nothing to do: the file inherits the access list of the user's profile.
func keepPrivate(*os.File, fs.FileInfo) {}
