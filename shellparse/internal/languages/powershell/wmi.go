package powershell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/topology"
)

func wmiCmdlets() []cmdlet {
	const query = " filter query namespace,ns property computername,cn session,cimsession inputobject,ciminstance"
	return []cmdlet{
		{"get-ciminstance,get-wmiobject", "classname,class@" + query, func(c cmdletCall) { c.emit(c.instances()) }},
		{"remove-ciminstance,remove-wmiobject", "target@ classname,class" + query, removeInstance},
		{"invoke-cimmethod,invoke-wmimethod", "classname,class target@ methodname,name@ arguments,argumentlist@ path" + query, invokeMethod},
		{"get-nettcpconnection", "localaddress,ipaddress@ localport@ remoteaddress remoteport state owningprocess session,cimsession", getConnections},
		{"get-netudpendpoint", "localaddress,ipaddress@ localport@ owningprocess session,cimsession", getConnections},
	}
}

// instances are those that a cmdlet's class or query selects. Another computer's are left out.
func (c cmdletCall) instances() list {
	if !c.aimsHere() {
		return nil
	}
	return c.items(c.ForEach(c.text(c.first("query", "filter")), func(selection value) value {
		if c.has("query") {
			return array(c.queryWMI("", "", c.Text(selection)))
		}
		return array(c.queryWMI(c.option("classname"), c.Text(selection), ""))
	}))
}

// queryWMI takes a class and a condition, or a whole query.
func (f frame) queryWMI(class, condition, query string) list {
	if parts := f.Context().Regexp(`(?is)\bfrom\s+(\w+)(?:\s+where\b(.*))?`).FindStringSubmatch(query); parts != nil {
		class, condition = parts[1], parts[2]
	}
	switch strings.ToLower(class) {
	case "win32_process", "cim_process":
		return f.queryProcesses(condition)
	case "win32_operatingsystem", "cim_operatingsystem":
		return f.items(openRecord("operatingsystem", nil))
	case "":
		return f.items(f.blur(query))
	}
	return uncertain(f.items(openRecord("instance", nil)))
}

func (f frame) queryProcesses(condition string) list {
	if f.foreign {
		return nil
	}
	if !engine.Known(condition) {
		return f.items(f.blur(condition))
	}
	rows := winsys.Query(f.Context(), condition)
	found := f.listed(winsys.Matches(rows), true)
	if slices.ContainsFunc(rows, func(row winsys.Row) bool { return !row.Certain }) {
		return uncertain(found)
	}
	return found
}

// targets are the instances that a cmdlet acts on, however they were given.
func (c cmdletCall) targets(first value) list {
	switch _, isName := first.(string); {
	case c.piped:
		return c.input
	case c.has("inputobject"):
		return c.items(c.values["inputobject"])
	case c.has("path"):
		return c.items(c.cast("wmi", c.values["path"]))
	case isName && !isUnknown(first):
		if c.values["classname"] = first; strings.Contains(strings.ToLower(c.flat(first)), "from ") {
			c.values["query"] = first
		}
	case first != nil:
		return c.items(first)
	}
	return c.instances()
}

func removeInstance(c cmdletCall) {
	if !c.pretends() {
		c.terminate(c.words(), c.targets(c.values["target"]))
	}
}

func invokeMethod(c cmdletCall) {
	first, method, args := c.values["target"], c.option("methodname"), c.values["arguments"]
	if !c.has("methodname") {
		first, method = nil, c.flat(first)
	} else if hashtable(first) != nil {
		first, args = nil, first
	}
	switch method = strings.ToLower(method); {
	case c.pretends() || !c.aimsHere():
	case method == "terminate":
		c.terminate(c.words(), c.targets(first))
	case method == "create":
		if table := hashtable(args); table != nil {
			args = c.field(table, "commandline")
		}
		c.put(c.createProcess(c.itemAt(c.items(args), 0)))
	case method == "getowner":
		c.put(methodCall{frame: c.frame, name: method}.on(array(c.targets(first))))
	default:
		c.callOperatingSystem(method, c.words())
		c.put(unknown)
	}
}

func (f frame) createProcess(commandLine value) value {
	return interp.NewRecord("ReturnValue", 0.0, "ProcessId", f.property(f.startCommandLine(commandLine), "id"))
}

// callOperatingSystem has the methods of Win32_OperatingSystem, whose names no other class shares.
func (f frame) callOperatingSystem(method, words string) {
	if method == "reboot" || method == "shutdown" || strings.HasPrefix(method, "win32shutdown") {
		f.Context().Report(winsys.PowerHit(f.Context(), words, "its machine or login session would end"))
	}
}

func getConnections(c cmdletCall) {
	if c.foreign || !c.aimsHere() {
		return
	}
	if given := c.leaves(interp.Words(inOrder(c.args)...)); slices.ContainsFunc(given, isUnknown) {
		c.put(c.blur(given...))
		return
	}
	protocol := strings.ToLower(c.name)[len("get-net"):][:len("tcp")]
	var matches []topology.Match
	for _, p := range c.Context().Processes().All() {
		for _, s := range p.Sockets() {
			connection := connectionObject(p, s)
			if passes := c.selectsConnection(connection); s.Proto == protocol && passes.MaySucceed() {
				matches = append(matches, topology.Match{Process: p, Why: p.DescribeSocket(s)})
				c.emit(sifted(c.items(connection), passes))
			}
		}
	}
	c.Context().Listed(matches)
}

func (c cmdletCall) selectsConnection(connection *object) engine.Status {
	passes := engine.Success
	for _, name := range []string{"localaddress", "localport", "remoteaddress", "remoteport", "state", "owningprocess"} {
		if c.has(name) {
			has := func(wanted value) engine.Status { return c.test("eq", false, c.field(connection, name), wanted) }
			passes = passes.AllOf(c.Some(c.items(c.values[name]), has))
		}
	}
	return passes
}

func connectionObject(p *topology.Process, s topology.Socket) *object {
	address := "127.0.0.1"
	if s.Listening() {
		address = "0.0.0.0"
	}
	return interp.NewRecord(
		"LocalAddress", cmp.Or(s.LocalAddr, address), "LocalPort", float64(s.LocalPort),
		"RemoteAddress", cmp.Or(s.RemoteAddr, address), "RemotePort", float64(s.RemotePort),
		"State", strings.ReplaceAll(s.State, "_", ""), "OwningProcess", float64(p.PID()),
	)
}
