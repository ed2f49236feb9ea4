# METADATA
# title: Stop databases gracefully
# description: Denies SIGKILL to a database server, which would have to recover at its next start.
package graceful_databases

databases := {"postgres", "mysqld", "mariadbd", "mongod", "redis-server"}

deny contains {"effect": i, "pids": [target.pid], "message": message} if {
	some i, effect in input.effects
	effect.signal == "KILL"
	some target in effect.targets
	target.name in databases
	message := sprintf("%s needs time to write its data, so send it SIGTERM instead", [target.name])
}
