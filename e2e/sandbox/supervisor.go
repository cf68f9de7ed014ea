package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// readyLine is what init prints to the supervisor, and the supervisor to the caller, once every guard is in place.
	readyLine = "ready\n"
	// listenerFD is the socket on the machine's loopback, which both processes inherit.
	listenerFD = 3

	namespaces = unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWNS |
		unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWCGROUP
)

// supervise runs init in new cgroups and namespaces, and cleans up after it.
func supervise(dir string) (err error) {
	// The kernel kills init when the thread that started it ends.
	runtime.LockOSThread()
	// SIGPIPE comes of writing to a caller that has died.
	ctx, stop := signal.NotifyContext(context.Background(), unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGPIPE)
	defer stop()
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	if os.Geteuid() != 0 {
		return errors.New("the live node needs root, to make namespaces and cgroups")
	}
	own, err := ownCgroups()
	if err != nil {
		return err
	}
	inner := own.child(fmt.Sprintf("tenantset-node-%d", os.Getpid()))
	defer func() { err = errors.Join(err, inner.remove()) }()
	if err := inner.create(); err != nil {
		return err
	}

	first := exec.CommandContext(ctx, "/proc/self/exe", "init", dir)
	first.Stdin, first.Stderr = os.Stdin, os.Stderr
	first.ExtraFiles = []*os.File{os.NewFile(listenerFD, "listener")}
	first.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces, Pdeathsig: unix.SIGKILL}
	output, err := first.StdoutPipe()
	if err != nil {
		return err
	}
	// The root of a new cgroup namespace is the cgroup of the process that makes it.
	if err = inner.join(); err == nil {
		err = first.Start()
	}
	if err = errors.Join(err, own.join()); first.Process == nil {
		return err
	}
	if err == nil {
		err = announce(bufio.NewReader(output), dir, state{Init: first.Process.Pid, Cgroups: inner})
	}
	if err != nil {
		stop()
	}
	return errors.Join(err, first.Wait())
}

// announce lets commands enter, which none may before init is ready.
func announce(output *bufio.Reader, dir string, s state) error {
	if line, _ := output.ReadString('\n'); line != readyLine {
		return errors.New("init failed")
	}
	if err := s.write(dir); err != nil {
		return err
	}
	_, err := fmt.Print(readyLine)
	return err
}
