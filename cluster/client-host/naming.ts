export const hostNameOf = (client: number): string => `fencepost-c${client}`;

/** Sets the host name to $1, and makes the system's resolver look in $2, the new /etc/hosts, before anywhere else. */
export const naming = (otherSources: string): string => `
  replace() {
    [ -e "$1" ] || return 0
    file=$(mktemp)
    printf '%s\\n' "$2" > "$file"
    chmod 644 "$file"
    mount --no-mtab --bind "$file" "$1" || { rm "$file"; return 1; }
    rm "$file"
  }
  hostname "$1"
  replace /etc/hostname "$1"
  replace /etc/hosts "$2"
  replace /etc/nsswitch.conf "$(sed 's/^hosts:\\(.*\\)/hosts: files ${otherSources}/' /etc/nsswitch.conf 2>/dev/null)"
  # This cache would reply from the machine's own files.
  [ ! -d /var/run/nscd ] || mount --no-mtab -t tmpfs fencepost /var/run/nscd`;
