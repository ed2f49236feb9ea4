// Package clients holds the Python and TypeScript libraries, and gives the plugins the part that talks to `guardctl serve`.
package clients

import _ "embed" // for the sources below

// PythonServer is the source of the Python client. It imports only the standard library.
//
//go:embed python/guardctl/_server.py
var PythonServer string

// NodeServer is the source of the JavaScript client. It imports only Node's own modules.
//
//go:embed node/server.js
var NodeServer string
