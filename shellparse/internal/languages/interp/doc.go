// Package interp evaluates a [tree] abstractly, for all the scripting languages.
//
// A front end supplies a [Language]: a parser and a library. The [Machine]
// follows variables, containers, closures, classes and exceptions.
//
// A wholly unknown value of any type is the string [Unknown]. Code that is not
// modelled returns it, changes nothing, and may call the functions it is given.
package interp
