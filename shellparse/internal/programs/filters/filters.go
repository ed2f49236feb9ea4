// Package filters models the programs that stand between a lookup and a kill: grep, sed, cut and their kin.
//
// Known input gives the real program's output. A line with an unknown part may
// be any number of lines, so it stays unknown, and so does whatever depends on counting past it.
package filters

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// Programs are the package's entries. Those with a "g" in front are GNU's on macOS.
var Programs = []engine.Entry{
	{Names: "head,ghead,tail,gtail", Traits: engine.Filter, Run: headOrTail},
	{Names: "grep,egrep,fgrep,ggrep", Traits: engine.Filter, Given: grep, Grammar: grepGrammar},
	{Names: "rg", Traits: engine.Filter, Given: ripgrep, Grammar: ripgrepGrammar},
	{Names: "sed,gsed", Run: sed},
	{Names: "sort,gsort", Run: sortLines},
	{Names: "basename", Given: basename, Grammar: "+ a,multiple s,suffix= z,zero"},
	{Names: "dirname", Given: dirname, Grammar: "z,zero"},
	{Names: "dos2unix,fromdos", Given: dos2unix, Grammar: "n,newfile c,convmode= !i,info=? !h,help !V,version"},
	{Names: "seq", Traits: engine.Filter, Run: seq},
	{Names: "expr", Traits: engine.Filter, Run: expr},
	{Names: "tr,gtr", Traits: engine.Filter, Given: tr, Grammar: "+ c,C,complement d,delete s,squeeze-repeats"},
	{Names: "cut,gcut", Traits: engine.Filter, Given: cut, Grammar: "b,c,bytes,characters= f,fields= d,delimiter= s,only-delimited n z,zero-terminated complement"},
	{Names: "paste", Traits: engine.Filter, Given: paste, Grammar: "s,serial d,delimiters="},
	{Names: "comm", Traits: engine.Filter, Given: comm, Grammar: "1 2 3 nocheck-order"},
	{Names: "uniq", Traits: engine.Filter, Given: uniq, Grammar: "c,count d,repeated u,unique i,ignore-case"},
	{Names: "rev", Traits: engine.Filter, Given: rev},
	{Names: "tac", Traits: engine.Filter, Given: tac},
	{Names: "column", Traits: engine.Filter, Given: column, Grammar: "t,table"},
	{Names: "wc", Traits: engine.Filter, Given: wc, Grammar: "l,lines w,words c,bytes"},
	{Names: "strings", Traits: engine.Filter, Given: printableStrings, Grammar: "a,all"},
	{Names: "base64", Traits: engine.Filter, Given: base64Codec, Grammar: "d,D,decode i,ignore-garbage w,wrap="},
	{Names: "xxd", Traits: engine.Filter, Given: xxd, Grammar: "r=? p=?"},
}
