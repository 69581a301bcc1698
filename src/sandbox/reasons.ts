// Why a machine has no sandbox, each with the way to get one.
import { peekAt } from '../config/file.ts';

export const NOT_INSTALLED =
  'The sandbox needs bubblewrap, which is not installed.\n' +
  'Install it with `sudo apt install bubblewrap`, or the same with dnf, zypper or apk, or `sudo pacman -S bubblewrap`.';

/** test/full/sandbox/srt has the trial that shows this. */
export const NOT_LINUX =
  "The sandbox needs Linux. The library for macOS would leave your other processes visible and the Keychain's services open, and could not run an agent's own servers or Codex's `read_only` and `ask` modes.\n" +
  'Run the gateway in a Linux virtual machine, or set `sandbox` to false.';

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const DENIED = /RTM_NEWADDR|[ug]id map|namespace/;

/** `failure` is how the proof ended. It holds what bubblewrap said, if anything. */
export function explain(failure: string, appArmorSwitch = APPARMOR_SWITCH): string {
  const cause = /^(?:.*: )?(bwrap: .*)/m.exec(failure)?.[1] ?? failure.trim();
  return `The sandbox does not work on this machine. ${cause}\n${adviceOn(cause, appArmorSwitch)}`;
}

function adviceOn(cause: string, appArmorSwitch: string): string {
  if (/Unknown option/.test(cause)) {
    return "Update bubblewrap: it takes version 0.10, or your distribution's update of an older one.";
  }
  if (/RTM_NEWADDR/.test(cause) || (DENIED.test(cause) && peekAt(appArmorSwitch).trim() === '1')) {
    return (
      'AppArmor must let bubblewrap make namespaces. Run: ' +
      "echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | " +
      'sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap'
    );
  }
  if (DENIED.test(cause) || /mount|pivot_root|slave/.test(cause)) {
    return (
      'Allow user namespaces: the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone must not be 0, ' +
      'and a container needs `--security-opt` with seccomp=unconfined, apparmor=unconfined and systempaths=unconfined.'
    );
  }
  return "Install your distribution's own bubblewrap package, then run `garyx doctor`.";
}
