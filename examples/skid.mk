# Include this in a Makefile of your own.  NAME.o and NAME.h then come from NAME.skid:
#
#     include skid.mk
#     SKIDFLAGS = --order 4
#     program: program.o sleigh.o
#     program.o: sleigh.h
SKID ?= skid
LDLIBS += -lm

%.c %.h: %.skid
	$(SKID) gen $< -o $(@D) $(SKIDFLAGS)

.PRECIOUS: %.c %.h
