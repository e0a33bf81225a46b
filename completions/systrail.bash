# Bash completion for systrail. Options and names come from the binary itself.

_systrail_syscalls() {
	"$1" --list syscalls 2>/dev/null | tr -s ' ' '\n' | sort -u
	echo all none
}

# _systrail_values PROGRAM OPTION TYPED prints the words that the option takes, and fails if it
# takes something else.
_systrail_values() {
	case $2 in
	-e | --trace | --abbrev | --verbose | --raw) _systrail_syscalls "$1" ;;
	-p | --attach | --tree) (cd /proc && echo [0-9]*) ;;
	-u | --user) compgen -u ;;
	-E | --env) compgen -e ;;
	--signal) compgen -A signal SIG ;;
	--status) echo successful failed unfinished unavailable detached ;;
	--report) "$1" --help | sed -n '/^Kinds of/,/^$/s/^  \([a-z]*\) .*/\1/p' ;;
	--event) "$1" --list events 2>/dev/null | cut -d' ' -f1 ;;
	--probe | --lines | --vars)
		[[ $3 && ($3 != */* || $3 == *:*) ]] || return 1
		"$1" --list functions "$3*" 2>/dev/null |
			BINARY=${3%"${3#*:}"} awk '{ print ENVIRON["BINARY"] $1 }'
		;;
	--counters)
		echo {task,cpu}-clock context-switches cpu-migrations {page,minor,major}-faults {,ref-}cycles \
			instructions branches branch-misses cache-{references,misses} stalled-cycles-{front,back}end \
			{L1-dcache,LLC,dTLB}-load{s,-misses} {L1-icache,iTLB}-load-misses
		;;
	--list) echo syscalls events functions markers containers ;;
	--container) "$1" --list containers 2>/dev/null | cut -d ' ' -f 1 ;;
	--source) echo auto tracefs bpf ;;
	--capture) echo auto bpf tracefs none ;;
	--color) echo auto always never ;;
	-b | --detach-on) echo execve ;;
	--daemonize) echo grandchild pgroup session ;;
	-I | --interruptible) echo anywhere waiting never never_tstp ;;
	--quiet) echo attach exit path-resolution personality thread-execve all none ;;
	--absolute-timestamps) echo time unix s ms us ns ;;
	--relative-timestamps | --syscall-times) echo s ms us ns ;;
	--decode-pids) echo comm pidns all none ;;
	--decode-fds) echo path socket dev pidfd eventfd signalfd all none ;;
	--namespace) echo new ;;
	--strings-in-hex) echo non-ascii-chars non-ascii all ;;
	-X | --const-print-style) echo abbrev raw verbose ;;
	-[SU] | --summary-sort-by | --summary-columns) echo time calls errors name {min,max,avg}-time wall-{total,min,max,avg} ;;
	--trace-fds | --read | --write) echo all none ;;
	--library-calls | --name | --cgroup | --duration | --top | --rotate | --keep-last | --trigger) ;;
	--watch | --argv0 | --syscall-limit | --stack-trace-frame-limit | -O | --summary-syscall-overhead) ;;
	-[as] | --columns | --string-limit | --slower-than | --since | --until | --where | --buffer-size | --spool-limit) ;;
	*) return 1 ;;
	esac
}

# _systrail_offer TYPED STEM WORDS: bash replaces only what follows the last = or : of a word.
_systrail_offer() {
	local typed=$1 stem=$2 word kept=${1%"${1##*[=:]}"}
	local -a words
	read -rd '' -a words <<<"$3"
	for word in "${words[@]}"; do
		word=$stem$word
		[[ $word != "$typed"* ]] || COMPREPLY+=("${word:${#kept}}")
	done
}

_systrail_value() {
	local program=$1 option=$2 typed=$3 value=$4 values
	if [[ $option == -e && $value == *=* ]]; then
		option=--${value%%=*} value=${value#*=}
	fi
	value=${value##*[,!]}
	if values=$(_systrail_values "$program" "$option" "$value"); then
		_systrail_offer "$typed" "${typed%"$value"}" "$values"
	else
		compopt -o default 2>/dev/null
	fi
}

# Whether the next word belongs to this option, given the text of --help.
_systrail_takes_value() {
	local option=$1
	[[ $option == --* ]] || option=-${option: -1}
	[[ $2 =~ \ "$option"(,\ --[a-z-]+)?\ [^\ ] ]]
}

_systrail() {
	local program=$1 help typed option i
	local -a words
	COMPREPLY=()
	help=$("$program" --help 2>/dev/null | grep -E '^ {2,6}-' | sed -E 's/([^ ])  .*/\1/')

	# Unlike COMP_WORDS, these are not split at = and :.
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}."
	typed=${words[-1]%.}
	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		if [[ $option ]]; then
			option=
		elif [[ ${words[i]} == -- || ${words[i]} != -* ]]; then
			break
		elif _systrail_takes_value "${words[i]}" "$help"; then
			option=${words[i]}
			[[ $option == --* ]] || option=-${option: -1}
		fi
	done

	if ((i < ${#words[@]} - 1)) && [[ ${words[-2]} != -- ]]; then
		compopt -o default 2>/dev/null
	elif [[ $option ]]; then
		_systrail_value "$program" "$option" "$typed" "$typed"
	elif [[ $typed == --*=* ]]; then
		_systrail_value "$program" "${typed%%=*}" "$typed" "${typed#*=}"
	elif [[ $typed == -* ]]; then
		_systrail_offer "$typed" '' "$(grep -oE -- ' --?[a-zA-Z][a-z0-9-]*' <<<"$help")"
	else
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -c -- "$typed")
	fi
}

complete -F _systrail systrail
