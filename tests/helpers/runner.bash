# A run in the background.
# shellcheck disable=SC2034 # $status is for the suites

# Starts `sandbox run --name box` on a script that ends by waiting, and sets $runner.
start_waiting() {
	sandbox run --name box -- sh -c "$1; echo ready; exec sleep 600" >"$HOME/out" 2>"$HOME/err" 3>&- &
	runner=$!
	eventually grep -q ready "$HOME/out"
}

finish_runner() {
	status=0
	wait "$runner" || status=$?
}
