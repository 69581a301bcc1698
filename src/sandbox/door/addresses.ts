// Which addresses a sandbox reaches only if the user has written them out.
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';

/** All that has been given out of IPv6. What lies outside it is special or unassigned. */
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
/** It looks public, but Azure serves a machine's own secrets there. */
const AZURE_PLATFORM = '168.63.129.16';

type Ip = ipaddr.IPv4 | ipaddr.IPv6;

/** The one spelling of an address, with brackets for IPv6, as `hosts` has it. */
export function spelling(address: string): string {
  const ip = ipaddr.process(address);
  return ip instanceof ipaddr.IPv6 ? `[${ip.toRFC5952String()}]` : ip.toString();
}

export function isPublic(address: string): boolean {
  const ip = destinationOf(address);
  if (ip.range() !== 'unicast' || isThisMachine(address)) return false;
  if (ip instanceof ipaddr.IPv4) return ip.toString() !== AZURE_PLATFORM;
  // With IPv6, the other machines of a home or an office have global addresses.
  const links = ownAddresses().flatMap(({ family, cidr }) => (family === 'IPv6' && cidr) || []);
  return ip.match(GLOBAL_IPV6) && !links.some((link) => ip.match(ipaddr.IPv6.parseCIDR(link)));
}

export function isLoopback(address: string): boolean {
  return ipaddr.process(address).range() === 'loopback';
}

export function isThisMachine(address: string): boolean {
  const ip = destinationOf(address);
  if (['loopback', 'unspecified'].includes(ip.range())) return true;
  return ownAddresses().some((own) => spelling(own.address) === spelling(ip.toString()));
}

/** An IPv6 address that maps or translates an IPv4 one leads to that one. */
function destinationOf(address: string): Ip {
  const ip = ipaddr.process(address);
  return ip.range() === 'rfc6052' ? ipaddr.fromByteArray(ip.toByteArray().slice(-4)) : ip;
}

function ownAddresses() {
  return Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
}
