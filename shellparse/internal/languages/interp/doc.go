// Package interp evaluates a [tree] abstractly, for all the scripting languages.
//
// A front end supplies a [Language]: a parser and a library. The [Machine]
// follows variables, containers, closures, classes and exceptions. Where a
// condition cannot be decided it takes both paths and merges what they did, and
// when the budget runs low it widens loops and recursion to unknown.
//
// A wholly unknown value of any type is the string [Unknown]. Code that is not
// modelled returns it, changes nothing, and may call the functions it is given.
package interp
