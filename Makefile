# Builds the command and the OpenCL driver, from Go and a C compiler alone.
GO ?= go
CFLAGS ?= -O2 -Wall -Wextra
BUILD ?= build

.PHONY: all driver test clean FORCE

all: $(BUILD)/weft driver

driver: $(BUILD)/vendors/weft.icd $(BUILD)/lib/libweft.so $(BUILD)/lib/libweft-core.so

test:
	$(GO) test ./...

clean:
	rm -rf "$(BUILD)"

# Go knows what is out of date, so its rules always run.
$(BUILD)/weft: FORCE
	CGO_ENABLED=0 $(GO) build -o "$@" ./cmd/weft

$(BUILD)/lib/libweft-core.so: FORCE
	CGO_ENABLED=1 $(GO) build -buildmode=c-shared -o "$@" ./icd/core
	@rm -f "$(@:.so=.h)"

# -Bsymbolic keeps our clXxx names from resolving to the loader's. Go cannot be unloaded, so neither can we.
$(BUILD)/lib/libweft.so: $(wildcard icd/front/*.[ch] icd/core/*.h)
	@mkdir -p "$(@D)"
	$(CC) $(CFLAGS) -std=gnu11 -shared -fPIC -fvisibility=hidden -o "$@" $(filter %.c,$^) \
		$(LDFLAGS) -Wl,-Bsymbolic,-z,nodelete,--as-needed -pthread -ldl -lm

# The loader needs an absolute path, which changes when the folder moves.
$(BUILD)/vendors/weft.icd: FORCE
	@mkdir -p "$(@D)"
	@printf '%s/lib/libweft.so\n' "$$(cd "$(BUILD)" && pwd)" > "$@.new" && mv "$@.new" "$@"
