package powershell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/topology"
)

func wmiCmdlet(name string) cmdlet {
	const query = " filter query namespace,ns property computername,cn session,cimsession inputobject,ciminstance"
	switch name {
	case "get-ciminstance", "get-wmiobject":
		return cmdlet{"classname,class@" + query, func(c cmdletCall) { c.emit(c.instances()...) }}
	case "remove-ciminstance", "remove-wmiobject":
		return cmdlet{"target@ classname,class" + query, removeInstance}
	case "invoke-cimmethod", "invoke-wmimethod":
		return cmdlet{"classname,class target@ methodname,name@ arguments,argumentlist@ path" + query, invokeMethod}
	case "get-nettcpconnection":
		return cmdlet{"localaddress,ipaddress@ localport@ remoteaddress remoteport state owningprocess session,cimsession", getConnections}
	case "get-netudpendpoint":
		return cmdlet{"localaddress,ipaddress@ localport@ owningprocess session,cimsession", getConnections}
	}
	return cmdlet{}
}

// instances are those that a cmdlet's class or query selects. Another computer's are left out.
func (c cmdletCall) instances() list {
	if !c.aimsHere() {
		return nil
	}
	return c.items(c.choose(fromText(text(c.first("query", "filter"))), func(f frame, selection value) value {
		if c.has("query") {
			return f.queryWMI("", "", flat(selection))
		}
		return f.queryWMI(c.text("classname"), flat(selection), "")
	}))
}

// queryWMI takes a class and a condition, or a whole query.
func (f frame) queryWMI(class, condition, query string) list {
	if re := f.compile(`(?s)\bfrom\s+(\w+)(?:\s+where\b(.*))?`, false); query != "" && re.MatchString(query) {
		parts := re.FindStringSubmatch(query)
		class, condition = parts[1], parts[2]
	}
	switch strings.ToLower(class) {
	case "win32_process", "cim_process":
		return f.queryProcesses(condition)
	case "win32_operatingsystem", "cim_operatingsystem":
		return list{&object{kind: "operatingsystem", open: true}}
	case "":
		return list{blur(query)}
	}
	return list{maybe{&object{kind: "instance", open: true}}}
}

func (f frame) queryProcesses(condition string) list {
	if f.foreign {
		return nil
	}
	if !engine.Known(condition) {
		return list{blur(condition)}
	}
	rows := winsys.Query(f.c, condition)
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
		return leaves(c.input)
	case c.has("inputobject"):
		return c.singles(c.values["inputobject"])
	case c.has("path"):
		return c.singles(c.cast("wmi", c.values["path"]))
	case isName && !isUnknown(first):
		if c.values["classname"] = first; strings.Contains(strings.ToLower(flat(first)), "from ") {
			c.values["query"] = first
		}
	case first != nil:
		return c.singles(first)
	}
	return leaves(c.instances())
}

func removeInstance(c cmdletCall) {
	if !c.pretends() {
		c.terminate(c.words(), c.targets(c.values["target"]))
	}
}

func invokeMethod(c cmdletCall) {
	first, method, args := c.values["target"], c.text("methodname"), c.values["arguments"]
	if !c.has("methodname") {
		first, method = nil, flat(first)
	} else if table, ok := first.(*object); ok && table.kind == hashtable {
		first, args = nil, table
	}
	switch method = strings.ToLower(method); {
	case c.pretends() || !c.aimsHere():
	case method == "terminate":
		c.terminate(c.words(), c.targets(first))
	case method == "create":
		if table, ok := args.(*object); ok {
			args = c.field(table, "commandline")
		}
		c.emit(c.createProcess(itemAt(c.items(args), 0)))
	case method == "getowner":
		c.emit(c.items(methodCall{frame: c.frame, name: method}.on(c.targets(first)))...)
	default:
		c.callOperatingSystem(method, c.words())
		c.emit(unknown)
	}
}

func (f frame) createProcess(commandLine value) value {
	return record("ReturnValue", 0.0, "ProcessId", f.property(f.startCommandLine(commandLine), "id"))
}

// callOperatingSystem has the methods of Win32_OperatingSystem, whose names no other class shares.
func (f frame) callOperatingSystem(method, words string) {
	if method == "reboot" || method == "shutdown" || strings.HasPrefix(method, "win32shutdown") {
		f.c.Report(winsys.PowerHit(f.c, words, "its machine or login session would end"))
	}
}

func getConnections(c cmdletCall) {
	if c.foreign || !c.aimsHere() {
		return
	}
	if given := inOrder(c.args); slices.ContainsFunc(leaves(given), isUnknown) {
		c.emit(blur(given))
		return
	}
	protocol := strings.ToLower(c.name)[len("get-net"):][:len("tcp")]
	var matches []topology.Match
	for _, p := range c.c.Processes().All() {
		for _, s := range p.Sockets() {
			connection := connectionObject(p, s)
			if passes := c.selectsConnection(connection); s.Proto == protocol && passes.MaySucceed() {
				matches = append(matches, topology.Match{Process: p, Why: p.DescribeSocket(s)})
				c.emit(keep(nil, connection, passes)...)
			}
		}
	}
	c.c.Listed(matches)
}

func (c cmdletCall) selectsConnection(connection *object) engine.Status {
	passes := engine.Success
	for _, name := range []string{"localaddress", "localport", "remoteaddress", "remoteport", "state", "owningprocess"} {
		if c.has(name) {
			wanted := c.flatMap(c.values[name], func(v value) value { return c.comparison("eq", false, connection.initial(name), v) })
			passes = passes.AllOf(c.contains(wanted, true, false))
		}
	}
	return passes
}

func connectionObject(p *topology.Process, s topology.Socket) *object {
	address := "127.0.0.1"
	if s.Listening() {
		address = "0.0.0.0"
	}
	return record(
		"LocalAddress", cmp.Or(s.LocalAddr, address), "LocalPort", float64(s.LocalPort),
		"RemoteAddress", cmp.Or(s.RemoteAddr, address), "RemotePort", float64(s.RemotePort),
		"State", strings.ReplaceAll(s.State, "_", ""), "OwningProcess", float64(p.PID()),
	)
}
