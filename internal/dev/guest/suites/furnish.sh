#!/bin/bash
# Writes the units and Compose projects that the situations use. The suites run it in the guest.
set -euo pipefail
grep -qw guardctl.guest /proc/cmdline

idle=$'[Service]\nExecStart=/bin/sleep 9999'
agent='[Unit]
Requires=db.service
BindsTo=bound.service
Wants=wanted.service stack.target
PartOf=stack.target
After=db.service bound.service
[Service]
ExecStart=/usr/local/bin/standin
ExecReload=/bin/true
WorkingDirectory=/home/dev/shop'

for dir in /etc/systemd/{system,user}; do
	for name in web wanted bound disk; do echo "$idle" >"$dir/$name.service"; done
	printf '[Unit]\nRequires=disk.service\n%s\n' "$idle" >"$dir/db.service"
	printf '[Unit]\nConflicts=agent.service\n%s\n' "$idle" >"$dir/rival.service"
	printf '[Unit]\nWants=rival.service\n' >"$dir/rivals.target"
	printf '[Unit]\nDescription=stack\n' >"$dir/stack.target"
done
echo "$agent" >/etc/systemd/user/agent.service
printf '%s\nUser=dev\n' "$agent" >/etc/systemd/system/agent.service
ln -sf agent.service /etc/systemd/system/bot.service
printf '[Unit]\nRequires=docker.service\nAfter=docker.service\n[Service]\nUser=dev\nExecStart=/usr/local/bin/standin\n' >/etc/systemd/system/worker@.service
systemctl daemon-reload

# project takes the name, and one more line for the agent's service.
project() {
	mkdir -p "/srv/guest/$1/src"
	cat >"/srv/guest/$1/docker-compose.yml" <<END
services:
  agent:
    image: img
    command: standin
    working_dir: /srv/guest/$1
    network_mode: none
    stop_grace_period: 1s
    volumes: ["/usr:/usr:ro", "/srv/guest:/srv/guest", "/home/dev/.claude:/root/.claude:ro", "/var/run/docker.sock:/var/run/docker.sock"]
    $2
  db: &idle
    image: img
    command: sleep 9999
    network_mode: none
    stop_signal: SIGKILL
    volumes: ["/usr:/usr:ro"]
  cache: *idle
END
}
project shop 'depends_on: {cache: {condition: service_started, restart: true}}'
project named 'hostname: devbox'
