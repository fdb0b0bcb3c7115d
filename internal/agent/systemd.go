package agent

import (
	"os"

	"github.com/coreos/go-systemd/v22/daemon"
)

// A serviceManager is systemd, if that started the agent. Telling it is best
// effort: an agent that cannot be heard is restarted, which is the remedy.
type serviceManager struct{}

func notify(state string) { _, _ = daemon.SdNotify(false, state) }

func (serviceManager) ready(status string) { notify(daemon.SdNotifyReady + "\nSTATUS=" + status) }
func (serviceManager) stopping()           { notify(daemon.SdNotifyStopping) }

func (serviceManager) reloading() {
	notify(daemon.SdNotifyReloading + "\n" + daemon.SdNotifyMonotonicUsec())
}

// alive feeds the watchdog.
func (serviceManager) alive(status func() string) {
	if os.Getenv("NOTIFY_SOCKET") != "" {
		notify(daemon.SdNotifyWatchdog + "\nSTATUS=" + status())
	}
}
