package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"probe/internal/config"
	"probe/probe/stamp"
	"probe/sink"
)

type reflectFlags struct {
	listen          string
	allow, keyFiles []string
	rate            int
	duration        time.Duration
}

func newReflect() *cobra.Command {
	var f reflectFlags
	cmd := &cobra.Command{
		Use:   "reflect",
		Short: "Answer UDP probes",
		Long: `Answer the UDP probes of probe run udp://HOST, or of any other STAMP sender
(RFC 8762). A reply is never larger than its request. What goes unanswered is
counted and logged, since a sender takes it for loss. SIGHUP reads the keys again.`,
		Example: `  probe reflect --listen 127.0.0.1:8620
  probe reflect --allow 10.0.0.0/8,2001:db8::/32
  probe reflect --key-file /etc/probe/stamp.key`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", ":862", "the `address` and port to answer on")
	flags.StringArrayVar(&f.allow, "allow", nil, "answer only these `networks` or addresses; repeatable (default: all)")
	flags.StringArrayVar(&f.keyFiles, "key-file", nil, "answer only probes signed with the key in this `file`; repeatable")
	flags.IntVar(&f.rate, "rate", stamp.DefaultRate, "the most `packets` a second from one source to one of this host's addresses")
	flags.DurationVar(&f.duration, "duration", 0, "stop after this long (default: never)")
	return cmd
}

func (f *reflectFlags) run(cmd *cobra.Command) error {
	policy, err := f.policy()
	if err != nil {
		return err
	}
	if err := checkListen(f.listen); err != nil {
		return err
	}
	if f.duration < 0 {
		return fmt.Errorf("--duration %v is negative", f.duration)
	}
	reflector, err := stamp.Listen(f.listen, policy)
	if errors.Is(err, syscall.EACCES) {
		err = fmt.Errorf("%w: a port under 1024 needs CAP_NET_BIND_SERVICE; try --listen :8620", err)
	}
	if err != nil {
		return failed(err)
	}
	if f.duration > 0 {
		time.AfterFunc(f.duration, func() { reflector.Close() })
	}
	return failed(f.serve(cmd.Context(), reflector, policy, sink.NewLog(cmd.ErrOrStderr())))
}

func (f *reflectFlags) serve(ctx context.Context, reflector *stamp.Reflector, policy stamp.Policy, log zerolog.Logger) error {
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	done := make(chan error)
	go func() { done <- reflector.Serve(ctx) }()
	log.Info().Msgf("answering UDP probes on %v %s", reflector.Addr(), describePolicy(policy))

	drops := dropLog{log: log}
	for tick := time.Tick(time.Second); ; {
		// Stats waits for the batch in hand, so a wedged reflector starves the watchdog.
		stats := reflector.Stats()
		drops.report(stats, time.Now())
		_, _ = daemon.SdNotify(false, "READY=1\nWATCHDOG=1\nSTATUS="+describeTotals(stats))
		select {
		case <-tick:
		case <-hangup:
			if policy, err := f.policy(); err != nil {
				log.Error().Err(err).Msg("reload failed, so the old keys stay")
			} else if reflector.SetPolicy(policy) == nil {
				log.Info().Msgf("reloaded: answering %s", describePolicy(policy))
			}
		case err := <-done:
			stats = reflector.Stats()
			drops.flush(stats)
			log.Info().Msgf("stopped: %s", describeTotals(stats))
			return err
		}
	}
}

func (f *reflectFlags) policy() (stamp.Policy, error) {
	p := stamp.Policy{Rate: f.rate}
	if f.rate < 1 || f.rate > stamp.MaxRate {
		return p, fmt.Errorf("--rate %d is not from 1 to %d packets a second", f.rate, stamp.MaxRate)
	}
	for _, list := range f.allow {
		words := strings.Fields(strings.ReplaceAll(list, ",", " "))
		if len(words) == 0 {
			// An unset variable must not open the reflector to everyone.
			return p, errors.New("--allow is empty: name the networks to answer, such as 10.0.0.0/8")
		}
		for _, word := range words {
			network, err := parseNetwork(word)
			if err != nil {
				return p, err
			}
			p.Allow = append(p.Allow, network)
		}
	}
	for _, name := range f.keyFiles {
		key, err := config.ReadKey(name)
		if err != nil {
			return p, err
		}
		p.Keys = append(p.Keys, key)
	}
	return p, nil
}

func parseNetwork(word string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(word)
	if addr, addrErr := netip.ParseAddr(word); addrErr == nil && addr.Zone() == "" {
		network, err = addr.Prefix(addr.BitLen())
	}
	if err != nil || network.Addr().Is4In6() {
		return network, fmt.Errorf("--allow %q is not a network such as 10.0.0.0/8 or 2001:db8::/32, or an address", word)
	}
	return network.Masked(), nil
}

func checkListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("--listen %q is not an address and port such as :862, 10.0.0.1:862 or [::1]:862", address)
	}
	return nil
}
