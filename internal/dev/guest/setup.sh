#!/bin/bash
# Turns a fresh Debian root into the guest's. It runs in a chroot, may run again, and starts nothing.
set -euo pipefail
[[ -x /usr/local/sbin/guest-port ]] # only .ci/guest.sh puts it there

echo guest >/etc/hostname
printf '127.0.0.1 localhost guest\n::1 localhost\n' >/etc/hosts
: >/etc/resolv.conf
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
install -d -m 777 /srv/guest

# dev has sudo and Docker, and other has neither. Both, and root, may log in as any of the three.
if [[ ! -e /root/.ssh/id_ed25519 ]]; then
	useradd -m -u 1000 -s /bin/bash -G docker dev
	useradd -m -u 1001 -s /bin/bash other
	install -d -m 700 /root/.ssh
	ssh-keygen -q -t ed25519 -N '' -C guest -f /root/.ssh/id_ed25519
	cp /root/.ssh/id_ed25519.pub /root/.ssh/authorized_keys
	printf 'StrictHostKeyChecking no\nLogLevel ERROR\nKexAlgorithms curve25519-sha256\n' >/root/.ssh/config
	for user in dev other; do
		cp -a /root/.ssh /home/$user/
		chown -R $user: /home/$user
	done
fi
echo 'dev ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/dev

# The port outlives whatever the suites do: isolating a target, stopping a slice, exhausting memory.
cat >/etc/systemd/system/guest-port.service <<'END'
[Unit]
DefaultDependencies=no
IgnoreOnIsolate=yes
[Service]
ExecStart=/usr/local/sbin/guest-port serve
Environment=HOME=/root
Slice=-.slice
Restart=always
RestartSec=1
KillMode=process
OOMPolicy=continue
[Install]
WantedBy=multi-user.target
END

# The suites restart units often, and emulation makes every start slow.
mkdir -p /etc/systemd/{system,user}.conf.d /etc/systemd/system/docker.service.d
printf '[Manager]\nDefaultStartLimitIntervalSec=0\nDefaultTimeoutStartSec=600\n' | tee /etc/systemd/{system,user}.conf.d/guest.conf >/dev/null
printf '[Unit]\nStartLimitIntervalSec=0\n' >/etc/systemd/system/docker.service.d/guest.conf
systemctl -q enable guest-port.service
systemctl -q mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service fstrim.timer podman-auto-update.service podman-restart.service

# The container image has only links and accounts. A container mounts the guest's /usr, which saves minutes of importing.
root=$(mktemp -d)
chmod 755 "$root"
mkdir -p "$root"/{usr,etc,root,home/dev,srv/guest,run,var,sbin}
install -d -m 1777 "$root/tmp"
chown dev: "$root/home/dev"
ln -s usr/bin usr/lib usr/lib64 "$root"
ln -s /run "$root/var/run"
cp -a /etc/{passwd,group,alternatives,ld.so.cache,nsswitch.conf} "$root/etc/"
tar -C "$root" -cf /srv/guest/img.tar .
rm -r "$root"

cat >/usr/local/sbin/guest-prepare <<'END'
#!/bin/sh
exec docker import /srv/guest/img.tar img >/dev/null
END
chmod +x /usr/local/sbin/guest-prepare
