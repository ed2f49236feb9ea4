package compat

import (
	"go/types"
	"reflect"
	"strings"
)

// exposedTypes returns the module's types that an importer can get hold of, by names such as "internal/model.Request".
func (m module) exposedTypes() map[string]*types.Named {
	w := typeWalk{module: m.path, found: map[string]*types.Named{}}
	for _, pkg := range m.packages {
		if isInternal(pkg.Path()) {
			continue
		}
		for _, name := range pkg.Scope().Names() {
			w.member(pkg.Scope().Lookup(name))
		}
	}
	return w.found
}

type typeWalk struct {
	module string
	found  map[string]*types.Named
}

func (w typeWalk) member(object types.Object) {
	field, isField := object.(*types.Var)
	if object.Exported() || isField && field.Embedded() {
		w.visit(object.Type())
	}
}

func (w typeWalk) visit(typ types.Type) {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		w.named(typ)
	case *types.Struct:
		for field := range typ.Fields() {
			w.member(field)
		}
	case *types.Interface:
		for method := range typ.Methods() {
			w.member(method)
		}
	case *types.Signature:
		w.visit(typ.Params())
		w.visit(typ.Results())
	case *types.Tuple:
		for variable := range typ.Variables() {
			w.visit(variable.Type())
		}
	case *types.Map:
		w.visit(typ.Key())
		w.visit(typ.Elem())
	case interface{ Elem() types.Type }:
		w.visit(typ.Elem())
	}
}

func (w typeWalk) named(typ *types.Named) {
	for argument := range typ.TypeArgs().Types() {
		w.visit(argument)
	}
	name, isOurs := strings.CutPrefix(types.TypeString(typ.Origin(), nil), w.module+"/")
	name, _, _ = strings.Cut(name, "[")
	if !isOurs || w.found[name] != nil {
		return
	}
	w.found[name] = typ
	w.visit(typ.Underlying())
	for method := range typ.Methods() {
		w.member(method)
	}
}

// jsonFields returns the names in a struct's JSON tags. Any other type, and nil, has none.
func jsonFields(typ *types.Named) []string {
	if typ == nil {
		return nil
	}
	fields, ok := typ.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	var names []string
	for i := range fields.NumFields() {
		name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		if name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}
