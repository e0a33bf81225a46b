# Turns the output of tests/tools/tap into a line for each file, after the details of any failure.

/^# begin / { name = $3; passed = skipped = failed = 0; details = ""; next }
/^ok .*# [Ss][Kk][Ii][Pp]/ || /^not ok [0-9]+ # SKIP/ { skipped++; next }
/^ok / { passed++; next }
/^not ok / { failed++ }
/^# end / {
	bad = failed || $3
	if (bad)
		printf "%s", details
	printf "%-9s %-28s %s %3d ok%s, %d s\n", suite, name, bad ? "FAILED" : "      ", passed,
		skipped ? ", " skipped " skips" : "", $4
	fflush()
	details = ""
	next
}
/./ && !/^1\.\.[0-9]+$/ { details = details "    " $0 "\n" }
END { printf "%s", details }
