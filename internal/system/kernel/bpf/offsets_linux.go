package bpf

import (
	"cmp"
	"fmt"

	"github.com/cilium/ebpf/btf"
)

// offsets finds the fields of the running kernel's structures. It keeps its first error, so that programs read straight.
type offsets struct {
	kernel *btf.Spec
	err    error
}

// of returns where a field is in a structure. A longer path leads through embedded structures.
func (o *offsets) of(structure string, path ...string) int16 {
	return int16(o.field(structure, path...).Offset.Bytes())
}

func (o *offsets) isPointer(structure, name string) bool {
	_, isPointer := o.field(structure, name).Type.(*btf.Pointer)
	return isPointer
}

func (o *offsets) field(structure string, path ...string) btf.Member {
	var outer *btf.Struct
	if err := o.kernel.TypeByName(structure, &outer); err != nil {
		o.err = cmp.Or(o.err, fmt.Errorf("the kernel's struct %s: %w", structure, err))
		return btf.Member{}
	}
	field := btf.Member{Type: outer}
	for _, name := range path {
		inner, exists := member(field.Type, name)
		if !exists {
			o.err = cmp.Or(o.err, fmt.Errorf("the kernel's struct %s has no field %q", structure, name))
			return btf.Member{}
		}
		field.Type = inner.Type
		field.Offset += inner.Offset
	}
	return field
}

func (o *offsets) task(field string) int16 { return o.of("task_struct", field) }

// member also looks inside anonymous structures and unions.
func member(outer btf.Type, name string) (btf.Member, bool) {
	var members []btf.Member
	switch outer := btf.UnderlyingType(outer).(type) {
	case *btf.Struct:
		members = outer.Members
	case *btf.Union:
		members = outer.Members
	}
	for _, m := range members {
		if m.Name == name {
			return m, true
		}
		if m.Name != "" {
			continue
		}
		if inner, exists := member(m.Type, name); exists {
			inner.Offset += m.Offset
			return inner, true
		}
	}
	return btf.Member{}, false
}
