# Builds the command and the OpenCL driver, from Go and a C compiler alone. docs/installing.md is the guide.
GO ?= go
GO_LDFLAGS ?= -s -w
CFLAGS ?= -O2 -Wall -Wextra
WINDOWS_CC ?= x86_64-w64-mingw32-gcc
# For the drivers of 32-bit programs.
CC_386 ?= i686-linux-gnu-gcc
WINDOWS_CC_386 ?= i686-w64-mingw32-gcc
BUILD ?= build
PREFIX ?= /usr/local
# Where the system's loader looks for drivers. If this is empty, install tells no loader.
VENDORS ?= /etc/OpenCL/vendors

.PHONY: all driver driver-386 windows windows-386 test install install-386 uninstall dist clean FORCE
.DELETE_ON_ERROR:

libraries := libweft.so libweft-core.so libOpenCL.so.1
completions := bash-completion/completions/weft zsh/site-functions/_weft fish/vendor_completions.d/weft.fish
shared := $(completions) doc/weft/copyright
installed := $(BUILD)/weft $(libraries:%=$(BUILD)/lib/%) $(shared:%=$(BUILD)/share/%)

# Naming the sources lets `sudo make install` do without Go. A folder changes when it loses a file.
sources := go.mod go.sum $(shell find clc cmd exec icd internal runtime -name testdata -prune -o ! -name '*_test.go' -print)
front := $(addprefix icd/front/,answers.gen.c call.c device.c entry_points.gen.c facts.c platform.c processor.c) \
	$(wildcard icd/front/*.h icd/core/*.h)
linux_front := $(front) $(addprefix icd/front/,cgroup.c linux.c machine_linux.c)

go_build = $(GO) build -ldflags='$(GO_LDFLAGS)' -o "$@"
c_library = $(CFLAGS) -std=gnu11 -shared -o "$@" $(filter %.c,$^) $(LDFLAGS)
# -Bsymbolic keeps our clXxx names from resolving to the loader's. Go cannot be unloaded, so neither can we.
linux_library = $(c_library) -fPIC -Wl,-Bsymbolic,-z,nodelete,--as-needed -pthread -ldl -lm

all: $(installed) driver

driver: $(BUILD)/vendors/weft.icd $(libraries:%=$(BUILD)/lib/%)

driver-386:
	$(MAKE) driver GOARCH=386 CC="$(CC_386)" BUILD="$(BUILD)/386"

test:
	$(GO) test ./...

clean:
	rm -rf "$(BUILD)"

# cmd/weft/internal/job/record_linux.go says what the tag is for.
$(BUILD)/weft: $(sources)
	CGO_ENABLED=0 $(GO) build -tags linkname -ldflags='$(GO_LDFLAGS) -checklinkname=0' -o "$@" ./cmd/weft

# icd/internal/entry says why the core has an entry point of its own.
$(BUILD)/lib/libweft-core.so: $(sources)
	CGO_ENABLED=1 $(GO) build -ldflags='$(GO_LDFLAGS) -E weft_entry -checklinkname=0' -o "$@" -buildmode=c-shared ./icd/core

$(BUILD)/lib/libweft.so: $(linux_front)
	@mkdir -p "$(@D)"
	$(CC) -fvisibility=hidden $(linux_library)

$(BUILD)/lib/libOpenCL.so.1: $(linux_front) icd/front/loader.gen.map
	@mkdir -p "$(@D)"
	$(CC) -DAS_LOADER $(linux_library) -Wl,-soname,$(@F),--version-script,$(filter %.map,$^)
	@ln -sf $(@F) "$(@:.1=)"

# The loader needs an absolute path, which changes when the folder moves.
$(BUILD)/vendors/weft.icd: FORCE
	@mkdir -p "$(@D)"
	@printf '%s/lib/libweft.so\n' "$$(cd "$(BUILD)" && pwd)" > "$@.new" && mv "$@.new" "$@"

# A command that was built for another machine cannot run here.
$(completions:%=$(BUILD)/share/%): $(BUILD)/share/%: $(BUILD)/weft
	@mkdir -p "$(@D)"
	$(if $(GOARCH),GOARCH= CGO_ENABLED=0 $(GO) run ./cmd/weft,"$<") completion $(firstword $(subst -, ,$(subst /, ,$*))) > "$@"

$(BUILD)/share/doc/weft/copyright: LICENSE go.mod packaging/licenses
	@mkdir -p "$(@D)"
	GO="$(GO)" packaging/licenses > "$@"

root = $(DESTDIR)$(PREFIX)

# Usage: $(call install_driver,FROM,FOLDER,NAME)
define install_driver
install -D -m 644 -t "$(root)/$2" $(libraries:%="$1/lib/%")
ln -sf libOpenCL.so.1 "$(root)/$2/libOpenCL.so"
$(if $(VENDORS),printf '%s/$2/libweft.so\n' "$(PREFIX)" | install -D -m 644 /dev/stdin "$(DESTDIR)$(VENDORS)/$3.icd")
endef

install: $(installed)
	install -D "$(BUILD)/weft" "$(root)/bin/weft"
	for file in $(shared); do install -D -m 644 "$(BUILD)/share/$$file" "$(root)/share/$$file" || exit; done
	$(call install_driver,$(BUILD),lib/weft,weft)

# A loader passes over the drivers of another width, so both can be listed in one folder.
install-386: driver-386
	$(call install_driver,$(BUILD)/386,lib/weft/386,weft-386)

uninstall:
	rm -f "$(root)/bin/weft" $(shared:%="$(root)/share/%") $(if $(VENDORS),$(foreach name,weft weft-386,"$(DESTDIR)$(VENDORS)/$(name).icd"))
	rm -rf "$(root)/lib/weft" "$(root)/share/doc/weft"

version = $(shell sed -n 's/^\tRelease *= "\(.*\)"/\1/p' internal/feature/feature.go)
arch = $(or $(GOARCH),$(shell $(GO) env GOARCH))
package = weft-$(version)-linux-$(arch)
stage = $(BUILD)/dist/stage

dist: $(installed)
	rm -rf "$(stage)"
	$(MAKE) install DESTDIR="$(stage)" PREFIX=/$(package) VENDORS=
	tar -C "$(stage)" --owner=0 --group=0 -czf "$(BUILD)/dist/$(package).tar.gz" $(package)
	$(MAKE) install DESTDIR="$(stage)/deb" PREFIX=/usr VENDORS=/etc/OpenCL/vendors
	packaging/deb "$(stage)/deb" $(version) $(arch:386=i386) "$(BUILD)/dist"
	rm -rf "$(stage)"

windows_arch := amd64
windows := $(BUILD)/windows
windows_driver := $(addprefix $(windows)/,weft-core.dll weft.dll OpenCL.dll register.cmd)

windows: $(windows_driver) $(if $(filter amd64,$(windows_arch)),$(windows)/weft.exe)

windows-386:
	$(MAKE) windows windows_arch=386 windows="$(BUILD)/windows-386" WINDOWS_CC="$(WINDOWS_CC_386)"

$(windows)/weft.exe: $(sources)
	GOOS=windows GOARCH=$(windows_arch) CGO_ENABLED=0 $(go_build) ./cmd/weft

$(windows)/weft-core.dll: $(sources)
	GOOS=windows GOARCH=$(windows_arch) CGO_ENABLED=1 CC=$(WINDOWS_CC) $(go_build) -buildmode=c-shared ./icd/core
	@rm -f "$(@:.dll=.h)"

# A DLL that names no exports exports everything. --kill-at keeps the names of __stdcall functions plain.
$(windows)/weft.dll $(windows)/OpenCL.dll: $(front) icd/front/windows.c icd/front/machine_windows.c
	@mkdir -p "$(@D)"
	$(WINDOWS_CC) $(if $(findstring OpenCL,$(@F)),-DAS_LOADER) $(c_library) -static -Wl,--kill-at

$(windows)/register.cmd: packaging/register.cmd
	@mkdir -p "$(@D)"
	sed 's/bits=64/bits=$(if $(filter 386,$(windows_arch)),32,64)/' "$<" > "$@"
