# SPDX-License-Identifier: GPL-2.0
# The front door. The work is done in scripts/; see "make help".

# Recipes take the settings from the environment, where make puts those of its
# command line, so that a path may hold spaces.

# The guest's shell is to see CMD as it was typed. Many kernel developers have
# ARCH in their environment for another purpose, so only x86_64 is taken from there.
override CMD := $(value CMD)
GUEST_ARCH = $(if $(filter command line,$(origin ARCH)),$(ARCH),$(filter x86_64,$(ARCH)))
export CMD GUEST_ARCH RESULTS CPUS MEMORY TIMEOUT

# By default, scripts/suites.sh chooses.
TESTS =

# Any other target would overlook PART, or measure a kernel that it is not meant for.
takes-part = help run shell test kernel source apply unapply mbox check-patches
ifneq ($(and $(PART),$(filter-out $(takes-part),$(MAKECMDGOALS))),)
$(error PART= is only for these targets: $(filter-out help unapply,$(takes-part)))
endif

# Any other target would overlook ARCH=arm64, and run on x86.
takes-arm64 = help run shell test stress kernel
ifneq ($(and $(filter arm64,$(GUEST_ARCH)),$(filter-out $(takes-arm64),$(MAKECMDGOALS))),)
$(error ARCH=arm64 is only for these targets: $(filter-out help,$(takes-arm64)))
endif

# $(call with-kernel,run|test): set $kernel to TREE, checked, or to the default.
with-kernel = kernel=$$(scripts/kernel/kernel-dir.sh $1 "$$TREE") &&

define HELP
Run it (on Linux 6.12, or with TREE=dir on a 2.6.0-test2, 6.12 or 7.3 kernel you built)
  run [MODULE=dir]        boot and show live events; build and load your modules too
  run CMD='...'           run a command on x86-64, with this machine's programs
  profile CMD='...' [SHARE=dir] [CALL_GRAPH=fp]
                          its hottest functions, a flame graph and a timeline
  test [TESTS=names]      boot with two CPUs and run: $(shell scripts/suites.sh)
  shell [MODULE=dir]      a BusyBox prompt in the guest (not 2.6.0-test2)
  shell ARCH=x86_64       a Bash prompt, with this machine's programs
  kernel                  build without booting; 6.12 goes into build/kernel
  source                  a patched tree to read; builds nothing
  profev                  build the profev command for this machine

Put it on your machine
  deb [CONFIG=file]       packages of the kernel, with Debian's configuration, and of profev

Patch your own tree
  apply TREE=dir          apply the series for that tree's version, all or nothing
  unapply TREE=dir        take it out again

Longer checks
  stress                  a million operations against the oracle
  stress-matrix           fewer of them, on one CPU, with hotplug, and under KCSAN
  attribution [WORKLOADS=names]
                          perf's functions and callers, without and with the series; profev
  bench [PARTS=names]     what it costs, beside perf (with TREE=, also UNPATCHED=dir)
  test-deb                boot what "make deb" makes of Debian's configuration, and test it
  test-perf               perf's own tests and the kernel's, without and with the series
  test-kasan              x86_64 under KASAN, with injected faults and stress-ng
  test-scale              profev on ten times the input, and beside a million code mappings
  test-programs           a whole-system recording of gcc, Python, Node, Java and bpftrace
  mutation                take out each hook, pin and wait, and see a test fail

Change and submit
  edit                    make build/edit, a tree with the series applied
  refresh PATCH=name      fold your edits there, or in TREE, into that patch
  checksums TREE=dir      record the pristine 2.6.0-test2 files that the series changes
  lint                    shellcheck, checkpatch, cppcheck and sparse
  check-patches [CHECKS="releases steps tools cross warnings link"]
                          other releases; build every patch; arm64, nommu, W=1, sparse
  mbox [SIGNOFF=1] [REROLL=n] [TREE=dir]
                          write the series as mail; send nothing
  dist                    write build/profile-events.tar.gz

Settings
  KERNEL=7.3              use Linux 7.3 in place of 6.12
  PART=events             stop after that part of the series; see its "series" file
  ARCH=arm64              cross-build and boot that, for run, shell, test, stress and kernel
  CPUS=n                  the guest's processors: up to 8 on i386, otherwise up to 64
  KVM=no                  emulate the guests although this machine has KVM
  SOURCE=path             a pristine tree, git checkout or tarball, in place of Debian's
  BUILD=dir               where output goes, in place of build/
  RESULTS=dir             the x86-64 or arm64 guest's /results, in place of build/results
  INSTALL_PACKAGES=no     list missing packages instead of installing them
endef

.PHONY: help run profile test shell kernel source profev apply unapply stress attribution bench \
	stress-matrix test-perf test-scale test-programs test-kasan mutation \
	deb test-deb edit refresh checksums lint check-patches mbox dist
.NOTPARALLEL:

help:
	@: $(info $(HELP))

run shell profile:
	@kernel=$$(scripts/guest/choose-kernel.sh $@) && scripts/guest/$@.sh "$$kernel" "$$MODULE"

test:
	@$(call with-kernel,test) \
		scripts/tap.sh "$$kernel" $$(printf 'tests/%s ' $(or $(TESTS),$$(scripts/suites.sh "$$kernel")))

stress:
	@$(call with-kernel,test) tests/stress/run.sh "$$kernel"

attribution:
	@if [ "$$TREE" ]; then $(call with-kernel,test) :; else kernel=$$(scripts/kernel.sh programs); fi && \
		tests/attribution/run.sh "$$kernel" $(WORKLOADS)

bench:
	@bench/run.sh $${TREE:+"$$TREE" "$$UNPATCHED"}

stress-matrix:
	@tests/stress/matrix.sh

test-perf:
	@tests/posting/tools.sh

test-scale test-programs:
	@scripts/deps.sh $(if $(filter test-programs,$@),runtimes bpftrace,containers)
	@$(if $(filter test-scale,$@),tests/profev/scale.sh)
	@if [ "$$TREE" ]; then $(call with-kernel,test) :; else kernel=$$(scripts/kernel.sh programs); fi && \
		tests/containers/run.sh "$$kernel" tests/containers/long/$(@:test-%=%).sh

test-kasan:
	@tests/stress/kasan.sh

mutation:
	@tests/mutation/run.sh

profev:
	@scripts/deps.sh profev
	@if [ "$$BUILD" ]; then BUILD=$$(realpath -m "$$BUILD"); else unset BUILD; fi; \
		MAKEFLAGS= $(MAKE) --no-print-directory -C tools/profev

deb:
	@scripts/deb.sh

test-deb:
	@tests/debian/check.sh

apply unapply checksums mbox:
	@scripts/series/$@.sh "$$TREE"

refresh:
	@scripts/series/refresh.sh "$$TREE" "$$PATCH"

check-patches:
	@scripts/checks/check-patches.sh $(CHECKS)

edit dist:
	@scripts/series/$@.sh

kernel:
	@scripts/kernel.sh

source:
	@scripts/series/patched-copy.sh "$$TREE"

lint:
	@scripts/checks/lint.sh
