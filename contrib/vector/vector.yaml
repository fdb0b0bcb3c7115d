# Vector reads probe's JSON lines from the service's file and from a socket.
# To let it read the file: usermod -aG probe vector
#
# Written from Vector's documentation. No test runs it: check it with
# vector validate.
sources:
  probe_file:
    type: file
    # The first rotated part too, for lines written while Vector was stopped.
    include: [/var/log/probe/probe.jsonl, /var/log/probe/probe.jsonl.1]
  # For output = ["tcp://127.0.0.1:9514"]. Use one source or the other.
  probe_socket:
    type: socket
    mode: tcp
    address: 127.0.0.1:9514

transforms:
  probe_events:
    type: remap
    inputs: [probe_file, probe_socket]
    source: |
      . = object!(parse_json!(string!(.message)))
      .timestamp = parse_timestamp!(string!(.time), format: "%+")
  probe_alerts:
    type: filter
    inputs: [probe_events]
    condition: .type == "alert"

# Put your own sinks here: probe_events has every line.
sinks:
  probe_console:
    type: console
    inputs: [probe_alerts]
    encoding:
      codec: json
