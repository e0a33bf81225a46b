# How the guests' scripts fetch Debian's packages. They use the machine's own apt sources, but keep
# their lists apart, so they need no root and change nothing that the machine's apt sees.

# The address of the machine's first source with this label.
archive_labelled() {
	# shellcheck disable=SC2016 # apt expands the field
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# open_release CODENAME ARCHITECTURE [security]
# Fetches that release's lists into ./apt, and makes apt-get and apt-cache see only them, as on a
# machine with nothing installed. With a third word, its security updates are seen too.
open_release() {
	local main security
	main=$(archive_labelled Debian) security=$(archive_labelled Debian-Security)
	[[ $main ]] || {
		echo "apt knows no Debian archive; on Debian 12, run apt-get update" >&2
		return 1
	}
	mkdir -p apt/{lists,archives}/partial apt/none
	: >apt/status
	echo "deb $main $1 main" >apt/sources.list
	[[ ! ${3-} || ! $security ]] || echo "deb $security $1-security main" >>apt/sources.list
	APT_OPTIONS=(-o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "APT::Sandbox::User=$(id -un)"
		-o "Dir::State::lists=$PWD/apt/lists" -o "Dir::State::status=$PWD/apt/status"
		-o "Dir::Cache=$PWD/apt" -o "Dir::Etc::sourcelist=$PWD/apt/sources.list"
		-o "Dir::Etc::sourceparts=$PWD/apt/none" -o "Dir::Etc::preferencesparts=$PWD/apt/none"
		-o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=true)
	apt-get "${APT_OPTIONS[@]}" -qq --error-on=any update
}

# Prints the packages, and all that they need in order to run.
with_dependencies() {
	apt-get "${APT_OPTIONS[@]}" --simulate --no-install-recommends install "$@" |
		awk '$1 == "Inst" { print $2 }'
}

# unpack FOLDER PACKAGE...
# Unpacks the packages' files into the folder. None of their scripts is run.
unpack() {
	local folder=$1 file
	mkdir -p "$folder"
	apt-get "${APT_OPTIONS[@]}" -qq download "${@:2}"
	for file in ./*.deb; do
		dpkg-deb --fsys-tarfile "$file" | tar -x -C "$folder" --keep-directory-symlink
		rm "$file"
	done
}

# cached NAME FUNCTION
# Prints the cache's folder of that name. If it is missing, the function first makes it, as ./ready.
cached() {
	local folder=${XDG_CACHE_HOME:-$HOME/.cache}/systrail/$1
	mkdir -p "${folder%/*}"
	exec 9>"$folder.lock"
	flock 9
	if [[ ! -d $folder ]]; then
		scratch=$(mktemp -d "$folder.XXXXXX")
		trap 'rm -rf "$scratch"' EXIT
		cd "$scratch" || return
		"$2" >&2
		mv ready "$folder"
	fi
	echo "$folder"
}
