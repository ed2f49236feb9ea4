package settings

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/guardctl/guardctl/hooks/internal/payload"
)

// Remove deletes the values at path that ours accepts, and the arrays and objects that this leaves empty.
func (d *JSON) Remove(path []string, ours func(payload.Value) bool) {
	prune(&d.root, path, ours)
}

// prune reports whether v itself should go.
func prune(v *hujson.Value, path []string, ours func(payload.Value) bool) bool {
	if len(path) == 0 {
		return ours(plain(*v))
	}
	switch container := v.Value.(type) {
	case *hujson.Array:
		return path[0] == Each && pruneArray(container, path[1:], ours)
	case *hujson.Object:
		return pruneObject(container, path, ours)
	}
	return false
}

func pruneArray(array *hujson.Array, path []string, ours func(payload.Value) bool) bool {
	before := len(array.Elements)
	for i := before - 1; i >= 0; i-- {
		if !pruneElement(&array.Elements[i], path, ours) {
			continue
		}
		gone := array.Elements[i]
		array.Elements = slices.Delete(array.Elements, i, i+1)
		if i < len(array.Elements) {
			handOn(gone.BeforeExtra, &array.Elements[i].BeforeExtra)
			continue
		}
		handOn(gone.BeforeExtra, &array.AfterExtra)
		if i > 0 {
			keepCommaStyle(&array.Elements[i-1], gone, &array.AfterExtra)
		}
	}
	return before > 0 && len(array.Elements) == 0 && collapse(&array.AfterExtra)
}

// pruneElement drops a whole element when the member that it existed for is gone:
// a matcher means nothing without its hooks.
func pruneElement(element *hujson.Value, path []string, ours func(payload.Value) bool) bool {
	object, ok := element.Value.(*hujson.Object)
	if !ok || len(path) == 0 {
		return prune(element, path, ours)
	}
	i := memberIndex(object, path[0])
	return i >= 0 && prune(&object.Members[i].Value, path[1:], ours)
}

func pruneObject(object *hujson.Object, path []string, ours func(payload.Value) bool) bool {
	i := memberIndex(object, path[0])
	if i < 0 || !prune(&object.Members[i].Value, path[1:], ours) {
		return false
	}
	gone := object.Members[i]
	if slices.ContainsFunc(object.Members[:i], func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == path[0]
	}) {
		return false // removing it would bring an earlier duplicate to life
	}
	object.Members = slices.Delete(object.Members, i, i+1)
	if i < len(object.Members) {
		handOn(gone.Name.BeforeExtra, &object.Members[i].Name.BeforeExtra)
		return false
	}
	handOn(gone.Name.BeforeExtra, &object.AfterExtra)
	if i > 0 {
		keepCommaStyle(&object.Members[i-1].Value, gone.Value, &object.AfterExtra)
	}
	return i == 0 && collapse(&object.AfterExtra)
}

// handOn keeps the comments that stood before a removed item.
func handOn(before hujson.Extra, next *hujson.Extra) {
	comments, space := splitExtra(before)
	switch {
	case comments == "":
	case strings.HasPrefix(strings.TrimLeft(string(*next), " \t\r"), "\n"):
		*next = hujson.Extra(comments + string(*next))
	default:
		*next = hujson.Extra(comments + space + string(*next))
	}
}

// keepCommaStyle leaves a comma after the new last item only if the removed one had it.
func keepCommaStyle(last *hujson.Value, gone hujson.Value, closing *hujson.Extra) {
	if gone.AfterExtra == nil {
		*closing = slices.Concat(last.AfterExtra, *closing)
		last.AfterExtra = nil
	} else if last.AfterExtra == nil {
		last.AfterExtra = hujson.Extra{}
	}
}

// collapse closes up an emptied container, and reports false if a comment holds it open.
func collapse(inside *hujson.Extra) bool {
	if comments, _ := splitExtra(*inside); comments != "" {
		return false
	}
	*inside = nil
	return true
}
