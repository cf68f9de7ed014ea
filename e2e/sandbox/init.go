package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// runInit is the first process inside. It puts the guards in place, and returns when its standard input ends.
func runInit(dir string) error {
	if os.Getpid() != 1 {
		return errors.New("init would change the machine's mounts and network; only the supervisor may start it")
	}
	socket := os.NewFile(listenerFD, "listener")
	listener, err := net.FileListener(socket)
	if err = errors.Join(err, socket.Close()); err != nil {
		return err
	}
	if err := unix.Sethostname([]byte(Hostname)); err != nil {
		return err
	}
	if err := setUpMounts(dir); err != nil {
		return err
	}
	if err := setUpNetwork(); err != nil {
		return err
	}
	// Init inherits every orphan, such as containerd's shims. With this the kernel reaps them.
	signal.Ignore(unix.SIGCHLD)
	go forwardToAPIServer(listener)
	fmt.Print(readyLine)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
