# An agent that hands a test what it was given, then replies with what the test tells it to.
dir="$TMPDIR/held-${GARYX_RUN_ID##*:}"
mkdir "$dir"
cat >"$dir/prompt"
cat "$GARYX_MCP_CONFIG" >"$dir/mcp.json"
env -0 >"$dir/env"
echo $$ >"$dir/pid"
touch "$dir/ready"
# An orphan ends with its scratch folder, where `sleep` is.
until [ -e "$dir/finish" ]; do sleep 0.1 || exit; done
cat "$dir/reply"
