# Read by build-packages, in the directory where it has put these files.
name: probe
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: net
priority: optional
maintainer: ${MAINTAINER}
license: MIT
umask: 0o022
description: |-
  network probe that forecasts delay and warns of congestion
  Sends an ICMP or UDP probe every 5 ms, measures the round-trip time,
  forecasts it with a random neural network, and alerts before the delay
  crosses a threshold. As installed, it probes nothing and opens no port.

contents:
  - { src: probe, dst: /usr/bin/probe }
  - { src: systemd/probe.service, dst: /usr/lib/systemd/system/ }
  - { src: systemd/probe-reflect.service, dst: /usr/lib/systemd/system/ }
  - { src: systemd/sysusers.conf, dst: /usr/lib/sysusers.d/probe.conf }
  - { dst: /etc/probe, type: dir }
  - { dst: /etc/probe/conf.d, type: dir }
  - { src: systemd/probe.toml, dst: /etc/probe/probe.toml, type: config|noreplace }
  - { src: systemd/reflect.env, dst: /etc/probe/reflect.env, type: config|noreplace }
  - { src: probe.1.gz, dst: /usr/share/man/man1/ }
  - { src: probe.bash, dst: /usr/share/bash-completion/completions/probe }
  - { src: probe.fish, dst: /usr/share/fish/vendor_completions.d/ }
  - { src: doc, dst: /usr/share/doc/probe, type: tree }
  - { packager: deb, src: probe.zsh, dst: /usr/share/zsh/vendor-completions/_probe }
  - { packager: deb, src: copyright, dst: /usr/share/doc/probe/copyright }
  - { packager: deb, src: changelog.gz, dst: /usr/share/doc/probe/changelog.gz }
  - { packager: deb, src: systemd/deb/lintian-overrides, dst: /usr/share/lintian/overrides/probe }
  - { packager: rpm, src: probe.zsh, dst: /usr/share/zsh/site-functions/_probe }
  - { packager: rpm, src: copyright, dst: /usr/share/licenses/probe/LICENSE, type: license }

overrides:
  deb:
    depends: [systemd | systemd-sysusers]
    scripts:
      postinstall: systemd/deb/postinst
      preremove: systemd/deb/prerm
      postremove: systemd/deb/postrm
  rpm:
    depends: [systemd]
    scripts:
      postinstall: systemd/rpm/post
      preremove: systemd/rpm/preun
      postremove: systemd/rpm/postun
