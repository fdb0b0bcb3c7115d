package netlab

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestLineCarriesPackets(t *testing.T) {
	line := New(t).Line()
	var from, to *net.UDPConn
	line.Sender.Do(func() (err error) { from, err = net.ListenUDP("udp", nil); return err })
	defer from.Close()
	line.Receiver.Do(func() (err error) { to, err = net.ListenUDP("udp", &net.UDPAddr{Port: 9}); return err })
	defer to.Close()
	line.RouterOut.Shape("10mbit", 100*time.Millisecond)

	for dst, want := range map[netip.Addr]netip.Addr{
		line.Receiver.V4:                  line.Sender.V4,
		line.Receiver.V6:                  line.Sender.V6,
		netip.MustParseAddr("198.19.7.7"): line.Sender.V4,
	} {
		_, sendErr := from.WriteToUDPAddrPort([]byte("x"), netip.AddrPortFrom(dst, 9))
		deadlineErr := to.SetReadDeadline(time.Now().Add(10 * time.Second))
		_, src, err := to.ReadFromUDPAddrPort(make([]byte, 1))
		if err := errors.Join(sendErr, deadlineErr, err); err != nil || src.Addr().Unmap() != want {
			t.Errorf("to %v: came from %v, want %v: %v", dst, src, want, err)
		}
	}
}

func TestHostIsCutOffAndThreadComesBack(t *testing.T) {
	h := New(t).Host("alone")
	before, _ := os.Readlink(threadNamespace)
	h.Do(func() error {
		links, err := net.Interfaces()
		for _, link := range links {
			if link.Flags&net.FlagUp != 0 && link.Name != "lo" {
				t.Errorf("a new host has %s", link.Name)
			}
		}
		return err
	})
	if after, _ := os.Readlink(threadNamespace); after != before {
		t.Errorf("left in %s, want %s", after, before)
	}
}

func TestRunReportsAFailedStepAndCleansUp(t *testing.T) {
	New(t)
	var sleep *exec.Cmd
	err := Run(func(lab *Lab) error {
		h := lab.Host("box")
		sleep = h.Command("sleep", "60")
		h.Start(sleep)
		h.IP("link set nosuch up")
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "box: ip link set nosuch up") {
		t.Errorf("got %v, want the failed step", err)
	}
	if err := sleep.Process.Signal(syscall.Signal(0)); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("the process outlived its lab: %v", err)
	}
}
