# shellcheck shell=sh disable=SC2154  # plugins/plugin_utils/_ec2/boot.py puts the variables in front.
set -eu
umask 022
units=/etc/systemd/system

# put WHAT PATH CONTENT: fails if the file holds that already.
put() {
    [ "$(cat "$2" 2>/dev/null)" != "$3" ] || return 1
    { mkdir -p "${2%/*}" && printf '%s\n' "$3" >"$2.new" && mv "$2.new" "$2"; } || exit 1
    echo "gpufleet changed: $1"
}

# unit WHAT NAME UNIT_LINES SERVICE_LINES
unit() {
    if put "$1" "$units/$2" "$(printf '[Unit]\n%b\n[Service]\n%b\n[Install]\nWantedBy=multi-user.target' "$3" "$4")"; then
        systemctl daemon-reload
        systemctl try-restart "$2"
    fi
    systemctl enable --quiet --now "$2"
}

# Listed keys carry a mark, so that one which leaves the list leaves the file. The user writes it, not root.
login=${login:-$SUDO_USER}
# shellcheck disable=SC2016  # The inner shell expands these.
runuser -u "$login" -- sh -euc '
    umask 077
    mkdir -p "$1/.ssh"
    cd "$1/.ssh"
    touch authorized_keys
    grep -v " gpufleet-admin$" authorized_keys >keys.new || [ $? = 1 ]
    [ -z "$3" ] || printf "%s\n" "$3" | sed "s/$/ gpufleet-admin/" >>keys.new
    grep -qF "$2" keys.new || echo "$2 gpufleet" >>keys.new
    if [ "$(sort keys.new)" != "$(sort authorized_keys)" ]; then
        mv keys.new authorized_keys
        echo "gpufleet changed: authorized keys"
    fi
    rm -f keys.new
' sh "$(getent passwd "$login" | cut -d: -f6)" "$own_key" "$admin_keys" </dev/null

[ "$launched" = yes ] || exit 0

if [ "$lifetime" -gt 0 ]; then
    # It counts from the boot or from a change of the lifetime, so that a shorter one never strikes at once.
    unit lifetime gpufleet-lifetime.service "Description=Stop this instance when its lifetime is over" \
        "ExecStart=/bin/sh -c 'sleep $lifetime && systemctl poweroff'"
elif [ -e "$units/gpufleet-lifetime.service" ]; then
    systemctl disable --quiet --now gpufleet-lifetime.service
    rm "$units/gpufleet-lifetime.service"
    echo "gpufleet changed: lifetime"
fi

if [ -n "$scratch_folders" ]; then
    put "scratch script" /usr/local/lib/gpufleet/scratch.sh "$(printf %s "$scratch_script")" || true
    unit "scratch space" gpufleet-scratch.service \
        "Description=Mount instance storage\nAfter=dlami-nvme.service\nBefore=gpufleet-spark-worker.service" \
        "Type=oneshot\nRemainAfterExit=yes\nExecStart=/bin/sh /usr/local/lib/gpufleet/scratch.sh $scratch_folders"
fi
