# The script that goes into each flame graph, as a list of C strings.
FLAMEGRAPH_SCRIPT := $(BUILD)/gen/flamegraph_script.h

$(FLAMEGRAPH_SCRIPT): src/output/reports/flamegraph.js
	$(call say,GEN)
	@mkdir -p $(@D)
	$(Q)sed 's/^\t*//; s/[\\"?]/\\&/g; s/.*/"&\\n",/' $< >$@

$(BUILD)/src/output/reports/flamegraph.o $(BUILD)/tidy/src/output/reports/flamegraph.ok: \
	$(FLAMEGRAPH_SCRIPT)
