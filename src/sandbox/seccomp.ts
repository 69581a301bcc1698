// The few system calls that reach past the namespaces, refused by a classic BPF program: typing
// into the user's terminal, the kernel's key rings, and a virtual machine's socket to its host.

const ARCHITECTURES: Partial<Record<NodeJS.Architecture, Numbers>> = {
  x64: { audit: 0xc000003e, ioctl: 16, socket: 41, keyRings: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, ioctl: 29, socket: 198, keyRings: [217, 218, 219] },
};

interface Numbers {
  audit: number;
  ioctl: number;
  socket: number;
  keyRings: number[];
}

/** It could open a socket without the call that is checked here. */
const IO_URING_SETUP = 425;
const TIOCSTI = 0x5412;
const TIOCLINUX = 0x541c;
const AF_VSOCK = 40;
/** Calls from here up are the x32 ABI's, which has numbers of its own. */
const X32 = 0x40000000;

/** Offsets in `seccomp_data`. Those of arguments are of the low half, which is all that these calls read. */
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
/** With ENOSYS, which programs take for an older kernel. */
const REFUSE: Instruction = [0x06, 0, 0, 0x50000 + 38];
const when = (value: number, ...then: Instruction[]): Instruction[] => [
  [0x15, 0, then.length, value],
  ...then,
];

/** Undefined on a processor whose numbers are not listed. */
export function seccompFilter(): Buffer | undefined {
  const numbers = ARCHITECTURES[process.arch];
  if (!numbers) return undefined;
  const { audit, ioctl, socket, keyRings } = numbers;
  const refusing = (...values: number[]) => values.flatMap((value) => when(value, REFUSE));
  const native: Instruction[] = [
    load(CALL),
    [0x35, 0, 1, X32],
    REFUSE,
    ...refusing(...keyRings, IO_URING_SETUP),
    ...when(ioctl, load(SECOND_ARGUMENT), ...refusing(TIOCSTI, TIOCLINUX), ALLOW),
    ...when(socket, load(FIRST_ARGUMENT), ...refusing(AF_VSOCK), ALLOW),
    ALLOW,
  ];
  return Buffer.concat([load(ARCHITECTURE), ...when(audit, ...native), REFUSE].map(encode));
}

function encode([code, skipIfTrue, skipIfFalse, value]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}
