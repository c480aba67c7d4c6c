CONVGEN ?= convgen

smooth: main.c smooth.c
	$(CC) -O2 $(CFLAGS) main.c smooth.c -o $@

# smooth.d adds the weights to this rule.
smooth.c: smooth.json
	$(CONVGEN) $< -o $@ --target native --depfile smooth.d

-include smooth.d
