# Adds up the SUITE.tap files of a run. With complete=1, a test that every suite skipped fails.

function fail(what) {
	print "FAILED " suite ": " file (file == "" ? "" : ": ") what
	failed++
	failed_here++
}

function test_name(line) {
	sub(/^(not )?ok [0-9]* ?(- |# SKIP )?/, "", line)
	sub(/ # skip.*/, "", line)
	return line
}

FNR == 1 { suite = FILENAME; sub(/.*\//, "", suite); sub(/\.tap$/, "", suite); file = "" }
/^# begin / { file = $3; planned = seen = failed_here = 0 }
# The first lines of what a failed test said, again, as a log may be read from its end alone.
/^(not )?ok |^# (begin|end) / { to_repeat = /^not ok/ ? 12 : 0 }
/^# / && to_repeat > 0 { to_repeat--; print "    " substr($0, 1, 200) }
/^1\.\.[0-9]+$/ { planned += substr($0, 4) }
/^(not )?ok / {
	seen++
	name = test_name($0)
	if (/^ok .* # skip/ || /^(not )?ok [0-9]+ # SKIP/) {
		skipped++
		was_skipped[file ": " name]
	} else {
		ran[file ": " name]
		if (/^ok/)
			passed++
		else
			fail(name)
	}
}
/^# end / {
	if (!failed_here && $3)
		fail("ended with status " $3)
	else if (!failed_here && seen != planned)
		fail("ran " seen " of " planned " tests")
	file = ""
}

END {
	suite = "skipped everywhere"
	file = ""
	for (name in was_skipped)
		if (complete && !(name in ran))
			fail(name)
	printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
	exit failed || !passed
}
