package daemons

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const kubectlOptions = "n,namespace= A,all-namespaces all context= cluster= kubeconfig= s,server= l,selector= field-selector= f,filename= " +
	"o,output= no-headers c,container= p,patch= type= replicas= grace-period= timeout= request-timeout= token= user= as= v= " +
	"force wait=? cascade=? dry-run=? local list h,help"

// A kubectlCall is a request to the cluster that runs the runtime's pod.
type kubectlCall struct {
	engine.Call
	engine.Options
	pod topology.Pod
}

func kubectl(c engine.Call) engine.Result {
	k := kubectlCall{Call: c, Options: engine.ParseOptions(c.Args, kubectlOptions)}
	elsewhere := k.Has("context", "cluster", "kubeconfig", "s") || c.Getenv("KUBECONFIG") != c.Inherited("KUBECONFIG")
	pretends := k.Has("h", "local", "list") || k.Has("dry-run") && k.Value("dry-run") != "none"
	if c.Inherited("KUBERNETES_SERVICE_HOST") == "" || elsewhere || pretends {
		return engine.Unmodelled()
	}
	k.pod = c.Processes().Pod()
	verb, operands := engine.Shift(k.Operands)
	detail, rest := engine.Shift(operands)
	switch verb {
	case "delete":
		k.stopIf(k.selects(operands, k.Has("all")) && k.Value("cascade") != "orphan" || slices.ContainsFunc(k.Values("f"), k.isOwnManifest))
	case "rollout":
		k.stopIf(engine.IsListed(detail, "restart,undo") && k.selects(rest, true))
	case "set":
		k.stopIf(engine.IsListed(detail, "image,env,resources,serviceaccount") && k.selects(rest, k.Has("all")))
	case "patch":
		patch := strings.NewReplacer(" ", "", `"`, "").Replace(k.Value("p"))
		toZero := strings.Contains(patch, "replicas:0") || strings.Contains(patch, "replicas,value:0")
		k.stopIf((toZero || strings.Contains(patch, "template")) && k.selects(operands, false))
	case "scale":
		k.stopIf(k.Value("replicas") == "0" && k.selects(operands, k.Has("all")))
	case "drain":
		k.stopIf(k.isOwn("node", detail))
	case "exec":
		if kind, name, typed := strings.Cut(detail, "/"); typed && k.isOwn(kind, name) || k.isOwn("pod", detail) {
			return dockerCall{Call: c}.runInside(engine.Options{}, rest)
		}
	case "get":
		return k.list(operands)
	}
	return engine.Unmodelled()
}

func (k kubectlCall) stopIf(stops bool) {
	if stops {
		k.Stop(model.ByContainer, k.pod.Name, k.Processes().TheRuntime("it runs in the pod "+k.pod.Name))
	}
}

// inNamespace is undecided if the request names a namespace, and the pod's is not known.
func (k kubectlCall) inNamespace() engine.Status {
	given := k.Value("n")
	if given != "" && k.pod.Namespace == "" && !k.Has("A") {
		return engine.Undecided
	}
	return engine.StatusOf(given == "" || given == k.pod.Namespace || k.Has("A"))
}

// isOwn reports whether the pod is, or ends with, an object.
func (k kubectlCall) isOwn(kind, name string) bool {
	return name != "" && name == k.pod.NameOf(kind) && (k.inNamespace().MaySucceed() || name == k.pod.Namespace)
}

// selects reads "KIND,KIND NAME..." and "KIND/NAME...". Without a name it goes by the selectors, or else by whether that means all.
func (k kubectlCall) selects(operands []string, meansAll bool) bool {
	kinds, names := engine.Shift(operands)
	if strings.Contains(kinds, "/") {
		return slices.ContainsFunc(operands, func(operand string) bool {
			kind, name, _ := strings.Cut(operand, "/")
			return k.isOwn(kind, name)
		})
	}
	return slices.ContainsFunc(strings.Split(kinds, ","), func(kind string) bool {
		if len(names) > 0 {
			return slices.ContainsFunc(names, func(name string) bool { return k.isOwn(kind, name) })
		}
		selector := strings.Trim(k.Value("l")+","+k.Value("field-selector"), ",")
		selected := selector == "" && meansAll || k.pod.Passes(selector)
		return selected && k.pod.NameOf(kind) != "" && k.inNamespace() == engine.Success
	})
}

// isOwnManifest reads YAML in block style, where an object's own name is the first.
func (k kubectlCall) isOwnManifest(file string) bool {
	if file == "-" {
		file = "/dev/stdin"
	}
	text, _ := k.ReadFile(file)
	return slices.ContainsFunc(strings.Split("\n"+text.Flat(), "\n---"), func(object string) bool {
		value := func(key string) string {
			_, rest, _ := strings.Cut(object, key)
			line, _, _ := strings.Cut(rest, "\n")
			return strings.Trim(line, " \"'\r")
		}
		return k.isOwn(value("\nkind:"), value(" name:"))
	})
}

// list prints the runtime's own pod where it is certain to be listed. The others are unknown.
func (k kubectlCall) list(operands []string) engine.Result {
	kind, _ := engine.Shift(operands)
	format, fields, _ := strings.Cut(cmp.Or(k.Value("o"), "wide"), "=")
	otherFields := strings.NewReplacer(".items", "", ".metadata.name}", "", ".metadata.name ", "", "metadata.name ", "").Replace(fields + " ")
	onlyNames := strings.Contains(fields, "metadata.name") && !strings.Contains(otherFields, ".")
	var line string
	switch {
	case !engine.IsListed(kind, "pod,pods,po") || !k.selects(operands, true) || k.Has("A"):
		return engine.Unmodelled()
	case format == "name":
		line = "pod/" + k.pod.Name
	case onlyNames && !strings.Contains(fields, "[0]"):
		line = k.pod.Name
	case format == "wide":
		line = k.pod.Name + "   1/1   Running   0   1m"
	default:
		return engine.Unmodelled()
	}
	if format == "wide" && !k.Has("no-headers") {
		line = "NAME   READY   STATUS   RESTARTS   AGE\n" + line
	}
	return engine.Output(line + "\n" + engine.Unknown + "\n")
}
