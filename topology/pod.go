package topology

import (
	"cmp"
	"os"
	"strings"
)

const namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// A Pod is what the runtime can tell, from inside, of its Kubernetes pod. What is not known is empty.
type Pod struct {
	Name, Namespace, Node string
}

// Pod describes the runtime's pod, for a caller who knows that there is one.
// The variables are those that manifests commonly fill in.
func (t *Table) Pod() Pod {
	pod := Pod{
		Name:      cmp.Or(t.inherited("POD_NAME"), t.Hostname(), t.inherited("HOSTNAME")),
		Namespace: t.inherited("POD_NAMESPACE"),
		Node:      t.inherited("NODE_NAME"),
	}
	if pod.Namespace == "" && !t.Recorded() {
		text, _ := os.ReadFile(namespaceFile)
		pod.Namespace = strings.TrimSpace(string(text))
	}
	return pod
}

// NameOf returns the name of the object of a kind that the pod would end with, or "".
func (p Pod) NameOf(kind string) string {
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	switch {
	case isOneOf(kind, "pod pods po all"):
		return p.Name
	case isOneOf(kind, "namespace namespaces ns"):
		return p.Namespace
	case isOneOf(kind, "node nodes no"):
		return p.Node
	}
	name := p.Name
	for _, kinds := range p.controllerKinds() {
		name, _ = cutLastPart(name)
		if isOneOf(kind, kinds) {
			return name
		}
	}
	return ""
}

// controllerKinds lists what controls the pod, innermost first. Each controller names what it makes
// after itself, and adds five random characters, an ordinal, a template's hash or the minutes since 1970.
func (p Pod) controllerKinds() []string {
	const digits, jobs = "0123456789", "job jobs"
	controller, last := cutLastPart(p.Name)
	outer, middle := cutLastPart(controller)
	switch {
	case len(last) != 5 && strings.Trim(last, digits) == "":
		return []string{"statefulset statefulsets sts"}
	case len(last) != 5:
		return nil
	case outer != "" && len(middle) == 8 && strings.Trim(middle, digits) == "":
		return []string{jobs, "cronjob cronjobs cj"}
	case outer != "" && len(middle) >= 4 && isHex(middle):
		return []string{"replicaset replicasets rs", "deployment deployments deploy"}
	}
	return []string{jobs + " daemonset daemonsets ds"}
}

// Passes reports whether the pod is taken to meet every term of a label or field selector.
// It cannot see its labels, but by convention those that name an application hold its controller's name.
func (p Pod) Passes(selector string) bool {
	controller, _ := cutLastPart(p.Name)
	for term := range strings.SplitSeq(selector, ",") {
		key, value, _ := strings.Cut(strings.Replace(term, "==", "=", 1), "=")
		namesController := value != "" && (value == controller || value == p.NameOf("deployment"))
		switch {
		case term == "status.phase=Running", key == "metadata.name" && value == p.Name:
		case namesController && isOneOf(key, "app job-name app.kubernetes.io/name app.kubernetes.io/instance"):
		default:
			return false
		}
	}
	return true
}

func cutLastPart(name string) (stem, last string) {
	at := strings.LastIndexByte(name, '-')
	return name[:max(at, 0)], name[at+1:]
}
