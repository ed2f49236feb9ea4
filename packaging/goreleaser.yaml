# .ci/dist.sh runs this, through internal/dev/release. That fills in the targets and the checkout, gathers the
# files named here in a directory of their own, and adds the wheels, which GoReleaser cannot make.
version: 2
project_name: guardctl

snapshot:
  version_template: "{{ .Env.SEMVER }}"

builds:
  - &program
    id: guardctl
    dir: CHECKOUT
    main: ./cmd/guardctl
    binary: bin/guardctl
    targets: [TARGETS]
    # These override the builder's own settings that would change the programs.
    env: [CGO_ENABLED=0, GOWORK=off, GOFLAGS=-mod=readonly]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version={{ .Env.VERSION }} -X github.com/guardctl/guardctl/internal/system/identity.release={{ .Env.VERSION }}"]
    mod_timestamp: "946684800" # the date below
  - <<: *program
    id: guardhook
    main: ./cmd/guardhook
    binary: bin/guardhook

# Every member has a fixed owner, mode and date, so that a package depends on its content alone.
archives:
  - id: archive
    name_template: "guardctl_{{ .Env.VERSION }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides: &zipped [{ goos: windows, formats: [zip] }]
    wrap_in_directory: true
    strip_binary_directory: true
    builds_info: &executable { owner: root, group: root, mode: 0755, mtime: &epoch "2000-01-01T00:00:00Z" }
    files:
      - &licence { src: LICENSE, info: &plain { owner: root, group: root, mode: 0644, mtime: *epoch } }
      - &notices { src: "{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES", dst: ., strip_parent: true, info: *plain }
      - { src: README.md, info: *plain }
      - { src: DESIGN.md, info: *plain }
      - { src: docs/*.md, info: *plain }
      - { src: completions/*, dst: completions, info: *plain }

  - id: npm
    meta: true
    name_template: "guardctl-{{ .Version }}"
    formats: [tgz]
    wrap_in_directory: package
    files:
      - *licence
      - { src: README.md, info: *plain }
      - { src: packaging/npm/guardctl.js, dst: bin, strip_parent: true, info: *executable }
      - { src: npm/*, dst: ., info: *plain }

  - id: npm-programs
    name_template: 'guardctl-{{ replace .Os "windows" "win32" }}-{{ replace .Arch "amd64" "x64" }}-{{ .Version }}'
    formats: [tgz]
    wrap_in_directory: package
    builds_info: *executable
    files:
      - *licence
      - *notices
      - { src: "{{ .Os }}_{{ .Arch }}/package.json", dst: ., strip_parent: true, info: *plain }

  # The directory is the plugin and its marketplace. Its hooks call the programs in it, and so need nothing on PATH.
  - id: claude-plugin
    name_template: "guardctl-claude-plugin_{{ .Env.VERSION }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides: *zipped
    wrap_in_directory: guardctl-claude-plugin
    builds_info: *executable
    files:
      - *licence
      - *notices
      - { src: README.md, info: *plain }
      - { src: claude-plugin/*, dst: .claude-plugin, info: *plain }
      - { src: "{{ .Os }}_{{ .Arch }}/hooks.json", dst: hooks, strip_parent: true, info: *plain }

nfpms:
  - file_name_template: "{{ .ConventionalFileName }}"
    formats: [deb, rpm]
    description: &summary "{{ .Env.SUMMARY }}"
    maintainer: The guardctl authors <guardctl@example.invalid>
    license: Apache-2.0
    bindir: /usr # the programs' names begin with bin/
    section: utils
    priority: optional
    mtime: *epoch
    rpm: { buildhost: reproducible }
    contents:
      - { src: guardctl.service, dst: /usr/lib/systemd/system/guardctl.service, file_info: &installed { mode: 0644, mtime: *epoch } }
      - { src: completions/guardctl.bash, dst: /usr/share/bash-completion/completions/guardctl, file_info: *installed }
      - { src: completions/guardctl.fish, dst: /usr/share/fish/vendor_completions.d/guardctl.fish, file_info: *installed }
      - { src: completions/_guardctl, dst: /usr/share/zsh/vendor-completions/_guardctl, file_info: *installed, packager: deb }
      - { src: completions/_guardctl, dst: /usr/share/zsh/site-functions/_guardctl, file_info: *installed, packager: rpm }
      - { dst: /usr/share/doc/guardctl, type: dir, file_info: { mode: 0755, mtime: *epoch } }
      - { src: LICENSE, dst: /usr/share/doc/guardctl/copyright, file_info: *installed }
      - { src: README.md, dst: /usr/share/doc/guardctl/README.md, file_info: *installed }
      - { src: "{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES", dst: /usr/share/doc/guardctl/THIRD_PARTY_LICENSES, file_info: *installed }
    scripts:
      postinstall: packaging/linux/postinstall.sh
      preremove: packaging/linux/preremove.sh
      postremove: packaging/linux/postremove.sh

brews:
  - ids: [archive]
    description: *summary
    license: Apache-2.0
    repository: { owner: guardctl, name: homebrew-tap } # required, and never pushed to
    skip_upload: true
    # Nothing is published, so the formula takes the archive that lies beside it.
    url_template: "file://#{__dir__}/{{ .ArtifactName }}"
    install: |
      bin.install "guardctl", "guardhook"
      bash_completion.install "completions/guardctl.bash" => "guardctl"
      zsh_completion.install "completions/_guardctl"
      fish_completion.install "completions/guardctl.fish"
      doc.install "THIRD_PARTY_LICENSES", "DESIGN.md", "docs"
    caveats: Run `guardctl install` to guard your agents, and `guardctl uninstall` before you remove this.
    test: |
      assert_match "{{ .Env.VERSION }}", shell_output("#{bin}/guardctl --version")

checksum:
  disable: true
