# `make` builds ./host with unwind tables. Compare `make clean all CFINJECT=`, which builds it without.
CFINJECT = cfinject
TABLES = $(if $(CFINJECT),.cfi)

.DELETE_ON_ERROR:
.PHONY: all clean
all: host

# The pattern rule. The dependency file lists what the source includes.
%.cfi.s: %.s
	$(CFINJECT) --depfile $@.d -o $@ $<
-include $(wildcard *.cfi.s.d)

host: host.c image$(TABLES).s twice$(TABLES).s
	$(CC) $(CFLAGS) -rdynamic -o $@ $^

image.s: writer formulas.rpn
	./writer <formulas.rpn >$@

clean:
	$(RM) host writer image.s *.cfi.s *.cfi.s.d
