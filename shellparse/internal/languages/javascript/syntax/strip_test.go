package syntax

import (
	"errors"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func TestStripTypes(t *testing.T) {
	for typed, want := range map[string]string{
		"let a: Map<string, Array<number>> = f<T>(b as any as C, d!.e);":                                     "let a = f(b, d.e);",
		"function f<T extends {a: 1}>(x?: T, ...y: T[]): x is U { g() }":                                     "function f(x, ...y) { g() }",
		"const f = async (a: A = 1, {b}: B): Promise<void> => a ? (b) : c;":                                  "const f = async (a = 1, {b}) => a ? (b) : c;",
		"import type {A} from 'a'; import {type B, c as d} from 'b';":                                        "; import {B, c as d} from 'b';",
		"export interface A extends B<C> { d(): void }\nf()":                                                 "f()",
		"type A<T> = T extends B ? C : (d: D) => void\nf()":                                                  "f()",
		"declare module 'a' { const b: 1 }\nf()":                                                             "f()",
		"enum A { B, C = 5, D }":                                                                             "var A = { B: 0, C: 5, D: 6 }",
		"@sealed class A<T> extends B<T> implements C, D { private x?: E = 1; constructor(public y: F) {} }": "class A extends B { x = 1; constructor(y) {this.y = y;} }",
		"function f(a: A): B;":                                                                               "function f(a) {};",
		"import fs = require('fs');":                                                                         "const fs = require('fs');",
		"if (a < b && c > (d)) e = { f: g ? h : i }":                                                         "if (a < b && c > (d)) e = { f: g ? h : i }",
		"a = b >> 2 >= /c: d/.test(`${e as F}@`)":                                                            "a = b >> 2 >= /c: d/.test(`${e}@`)",
	} {
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if got := stripTypes(typed); squeeze(got) != squeeze(want) || strings.Count(got, "\n") != strings.Count(typed, "\n") {
			t.Errorf("%s:\n got %s\nwant %s", typed, got, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, unit := range []string{"(", "let [", "!", "a=>", "if(a)", "a+"} {
		if _, err := Parse(strings.Repeat(unit, 100_000)+"1", false); !errors.Is(err, tree.ErrTooDeep) {
			t.Errorf("%s: got %v", unit, err)
		}
	}
}
