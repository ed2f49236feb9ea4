package bpf

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
	"golang.org/x/sys/unix"
)

// PinDir keeps the members and the guards while no service runs, so that the next one knows even the orphans of a
// live session. The programs are never pinned: they go when the service does, however it ends.
const PinDir = "/sys/fs/bpf/guardctl"

const (
	// maxGuards bounds the pairs of all users together.
	maxGuards = 1 << 18

	watchedSlots = 1 << 16
	maxOwners    = 1 << 13
	eventBytes   = 1 << 20
)

type maps struct {
	members *ebpf.Map // a task's Sessions
	guards  *ebpf.Map // a Pair's guard
	watched *ebpf.Map // by the low bits of a PID, how many pairs might have that process
	owners  *ebpf.Map // by the address of a file's owner, the Sender who set it from within a session
	events  *ebpf.Map
}

func openMaps() (maps, error) {
	if err := os.MkdirAll(PinDir, 0o700); err != nil {
		return maps{}, fmt.Errorf("%w; is the bpf file system mounted at %s?", err, filepath.Dir(PinDir))
	}
	var failure error
	open := func(spec ebpf.MapSpec) *ebpf.Map {
		m, err := ebpf.NewMapWithOptions(&spec, ebpf.MapOptions{PinPath: PinDir})
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("the map %s: %w", spec.Name, err))
		}
		return m
	}
	// Task storage insists on types. A pinned map whose layout changes needs a new name.
	pidfd := &btf.Int{Name: "int", Size: 4, Encoding: btf.Signed}
	sessions := &btf.Array{Index: pidfd, Type: &btf.Int{Name: "id", Size: 8}, Nelems: uint32(len(Sessions{}))}
	m := maps{
		members: open(ebpf.MapSpec{
			Name: "members", Type: ebpf.TaskStorage, Flags: unix.BPF_F_NO_PREALLOC, Pinning: ebpf.PinByName,
			KeySize: 4, Key: pidfd, ValueSize: uint32(sessionsSize), Value: sessions,
		}),
		guards: open(ebpf.MapSpec{
			Name: "guards", Type: ebpf.Hash, Flags: unix.BPF_F_NO_PREALLOC, Pinning: ebpf.PinByName,
			KeySize: uint32(unsafe.Sizeof(Pair{})), ValueSize: uint32(unsafe.Sizeof(guard{})), MaxEntries: maxGuards,
		}),
		watched: open(ebpf.MapSpec{Name: "watched", Type: ebpf.Array, KeySize: 4, ValueSize: 4, MaxEntries: watchedSlots}),
		owners:  open(ebpf.MapSpec{Name: "owners", Type: ebpf.LRUHash, KeySize: 8, ValueSize: uint32(senderSize), MaxEntries: maxOwners}),
		events:  open(ebpf.MapSpec{Name: "events", Type: ebpf.RingBuf, MaxEntries: eventBytes}),
	}
	return m, failure
}

// Inherit returns the pairs that an earlier service left, and puts them in force. Call it once, before Protect.
func (k *Kernel) Inherit() (map[Pair]Role, error) {
	pairs := map[Pair]Role{}
	var pair Pair
	var value guard
	entries := k.maps.guards.Iterate()
	for entries.Next(&pair, &value) {
		pairs[pair] = value.Role
		if err := k.watch(pair.Process, 1); err != nil {
			return nil, err
		}
	}
	return pairs, entries.Err()
}

// Protect adds a pair, unless it is there.
func (k *Kernel) Protect(pair Pair, role Role) error {
	err := k.maps.guards.Update(pair, guard{Role: role}, ebpf.UpdateNoExist)
	if errors.Is(err, ebpf.ErrKeyExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return k.watch(pair.Process, 1)
}

// Release removes a pair.
func (k *Kernel) Release(pair Pair) {
	if k.maps.guards.Delete(pair) == nil {
		_ = k.watch(pair.Process, -1) // a count that is too high costs only time
	}
}

func (k *Kernel) watch(process ID, change int32) error {
	slot := uint32(process.PID() % watchedSlots)
	var count int32
	if err := k.maps.watched.Lookup(slot, &count); err != nil {
		return err
	}
	return k.maps.watched.Put(slot, count+change)
}

// SessionsOf returns those of the process behind a pidfd.
func (k *Kernel) SessionsOf(pidfd int) (Sessions, error) {
	var sessions Sessions
	err := k.maps.members.Lookup(int32(pidfd), &sessions)
	if errors.Is(err, ebpf.ErrKeyNotExist) {
		return Sessions{}, nil
	}
	return sessions, err
}

// SetSessions replaces those of the process behind a pidfd.
func (k *Kernel) SetSessions(pidfd int, sessions Sessions) error {
	return k.maps.members.Put(int32(pidfd), sessions)
}
