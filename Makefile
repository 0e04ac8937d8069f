# Each target installs the tools it needs, on Debian or on a Mac with Homebrew. See CONTRIBUTING.md.

.PHONY: build quick test run bench code-order dist check-mac fuzz
.NOTPARALLEL:

# target/release/lend and target/release/lend-app
build:
	@scripts/build

# Format, Clippy and the tests of the crates and the CLI, after each change
quick:
	@scripts/quick

# Formats, lints, types, the macOS type check and every test
test:
	@scripts/test

# Starts Lend and sends it one real request
run:
	@scripts/run

# The table of docs/performance.md. ARGS='--scale 10' runs it at ten times the size.
bench:
	@scripts/bench $(ARGS)

# Writes cli/code-order.txt again. Linux only.
code-order:
	@scripts/code-order

# This system's packages, in dist/
dist:
	@scripts/dist

# Walks a person through what only a Mac can show. ARGS may name a Lend.app.
check-mac:
	@scripts/check-mac $(ARGS)

fuzz:
	@scripts/fuzz $(ARGS)
