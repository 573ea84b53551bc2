# Dart source to a shared object with exact unwind tables, and on to a profile: `make DART=SDK report`.
# chain.plain.so is the same snapshot without cfinject.
DART ?= $(error set DART to the folder of a Dart 3 SDK)
CFINJECT = cfinject

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all report clean
all: chain.so

%.dill: %.dart
	"$(DART)/bin/dartaotruntime" "$(DART)/bin/snapshots/gen_kernel_aot.dart.snapshot" --aot -Ddart.vm.product=true \
	    --platform "$(DART)/lib/_internal/vm_platform_product.dill" -o $@ $<

%.plain.s: %.dill
	"$(DART)/bin/utils/gen_snapshot" --snapshot_kind=app-aot-assembly --assembly=$@ $<

%.s: %.plain.s
	"$(CFINJECT)" -o $@ $<

%.so: %.s
	$(CC) -shared -nostdlib -Wl,-z,noexecstack -o $@ $<

%.perf: %.so
	perf record -e cpu-clock --call-graph dwarf --no-buildid-cache -o $@ "$(DART)/bin/dartaotruntime" ./$< $(ARGUMENTS)

report: chain.perf
	perf report -i $< --stdio --no-inline --no-children --percent-limit 2

clean:
	$(RM) *.dill *.s *.so *.perf *.perf.old
