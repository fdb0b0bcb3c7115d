package agent

import (
	"os"

	"github.com/coreos/go-systemd/v22/daemon"
)

// notify tells systemd, if that started the agent. Errors need no handling: an
// agent that cannot be heard is restarted, which is the remedy.
func notify(state string) { _, _ = daemon.SdNotify(false, state) }

func notifyReady(status string) { notify(daemon.SdNotifyReady + "\nSTATUS=" + status) }
func notifyStopping()           { notify(daemon.SdNotifyStopping) }

func notifyReloading() {
	notify(daemon.SdNotifyReloading + "\n" + daemon.SdNotifyMonotonicUsec())
}

// notifyAlive feeds the watchdog.
func notifyAlive(status func() string) {
	if os.Getenv("NOTIFY_SOCKET") != "" {
		notify(daemon.SdNotifyWatchdog + "\nSTATUS=" + status())
	}
}
